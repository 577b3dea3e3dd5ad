"""Concept detectors: train them on one collection's labels, save them, and apply them to another."""

from labeling.concepts.bank import METHODS, SCORE_FUSION, Bank, Detection
from labeling.concepts.detectors import Model, Views
from labeling.concepts.fusion import FUSIONS

__all__ = ["FUSIONS", "METHODS", "SCORE_FUSION", "Bank", "Detection", "Model", "Views"]
