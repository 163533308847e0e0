"""Containers over numpy arrays that kernels can read and a file can hold. They know nothing of search."""
