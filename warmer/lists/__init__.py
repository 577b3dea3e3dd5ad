"""Noisy lists: reading them, fetching their pictures, reranking them, and showing the outcome."""
