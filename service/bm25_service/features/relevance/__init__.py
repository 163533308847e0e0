"""Measure and tune rankings on judged queries."""
