"""The background process that writes a data folder's segment files and removes deleted rows.

`supervisor.py` starts the process from a worker, `main.py` is its entry point, and `loops.py` decides when to
do what. The work itself is in `sealing.py`, `merging.py` and `purging.py`. `turns.py` shares it out between
corpora, and `deaths.py` keeps an indexer from dying as the last one did.
"""
