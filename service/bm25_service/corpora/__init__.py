"""Named corpora: this joins the store to the index, so that writes are durable and reads see one moment.

Start at `catalog.py`. A write goes through `writer.py` to the log (`log.py`). A read takes a snapshot
(`snapshot.py`), whose index is put together in `views.py`.
"""
