"""Labelling jobs: the Python interface to `labeling`."""
