"""Adding, deleting and updating documents. `writer` is the door."""
