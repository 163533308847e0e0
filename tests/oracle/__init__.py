"""The rules in plain, slow Python, sharing no code with the service. Every fast path is held to it."""
