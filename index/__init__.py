"""The collection on disk: scanning, decoding, encoders, FAISS, and the store of searches and marks."""
