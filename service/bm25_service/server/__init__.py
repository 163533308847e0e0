"""Runs the API under gunicorn: start-up, the worker, and the bridge from its event loop to Flask."""
