"""Posting lists: for each term, form and field, the documents that hold it, and how often.

Only this folder knows how the lists are stored. Queries go through `reader`, and make their own by `made`.
"""
