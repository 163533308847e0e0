"""From a request to ranked, explained hits. `searcher` is the door, and `pipeline` runs the stages:

query/      read the options, and turn the text into terms and clauses
scoring/    weigh the terms, and score one document; the BM25 formula is in scoring/formulas.py
matching/   decide which documents may be hits
topk/       find the best of them, while scoring as few as possible
results/    put the hits into the API's shape
"""
