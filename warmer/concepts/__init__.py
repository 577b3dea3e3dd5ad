"""Concept detectors: the Python interface to `labeling.concepts`. Most of it loads scikit-learn."""
