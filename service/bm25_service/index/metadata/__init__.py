"""The index of documents' metadata, which answers filters, groups, facets, context and recency.

keys      turns each value into a key, and says how keys sort
lists     stores the documents of each key, and the keys of each document
building  makes that from JSON, or from other segments
reader    finds the documents of a range of keys, in all of a query's segments
columns   reads what each document holds under one path
counts    counts the documents of each value under one path
dates     reads one path as dates
"""
