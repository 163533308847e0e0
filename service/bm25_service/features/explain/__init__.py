"""Say what a query made of some documents: where each ranks, or what kept it out."""
