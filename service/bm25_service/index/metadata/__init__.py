"""The index of documents' metadata, which filters are answered from."""
