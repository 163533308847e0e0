"""What a request asks for: its options, terms, clauses and filter. Nothing here reads an index."""
