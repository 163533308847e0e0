"""What a term weighs and what a document scores. The BM25 formula is in `formulas`."""
