"""Posting lists: for each term and field, the documents that hold the term, and how often.

Only this folder knows how the lists are stored. Queries go through `reader`.
"""
