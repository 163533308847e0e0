"""The durable store of every corpus's settings and documents, in SQLite or PostgreSQL.

The store is the truth, and the index can always be rebuilt from it. No other folder contains SQL. Start at
`schema.py` for the tables and at `transaction.py` for the statements.
"""
