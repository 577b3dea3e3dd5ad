"""Classes and concepts: learning from labels, detectors, and the files that carry labels in and out."""
