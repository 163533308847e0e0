"""Which documents may be hits: filters, operators and phrases. They narrow, and never change a score."""
