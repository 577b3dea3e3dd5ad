"""What is known of the classes before any answer."""

from dataclasses import dataclass

from graph_ssl.arrays import Array


@dataclass(frozen=True)
class Hints:
    vectors: Array | None = None  # (c, d) unit text embeddings of views[view]; zero where a class has none
    view: int = 0
    scores: Array | None = None  # (n, c) log-odds from detectors; a NaN column where a class has none
