"""A bank of detectors: what is trained, saved and applied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from graph_ssl.arrays import Array, row_blocks
from graph_ssl.semantic import concept_graph
from index.errors import WarmerError
from labeling.adaptation.methods import FIXED
from labeling.adaptation.sampling import sample_evenly
from labeling.concepts import context, storage
from labeling.concepts.adapting import adapt_detectors
from labeling.concepts.detectors import Model, Views
from labeling.concepts.fusion import FUSIONS
from labeling.concepts.training import Trained, train
from labeling.verdicts import NO, YES, Answers

METHODS = ("auto", *FIXED)
SCORE_FUSION = "old_only+new_only"


@dataclass
class Detection:
    scores: np.ndarray  # (items, c) float32 log-odds
    choices: list[dict[str, float]]  # for each concept, the weight of each cross-domain method
    diffusion: float  # the strength used: 0 is none, and 1 the published one
    graph_before: np.ndarray  # (c, c) affinities from the co-occurrence of labels
    graph_after: np.ndarray  # the same, adapted to this collection's scores


@dataclass(eq=False)
class Bank:
    concepts: list[str]
    models: list[Model]
    fusion: str
    positives: list[int]
    negatives: list[int]
    trained: Trained = field(repr=False)
    graph: Array = field(repr=False)

    @classmethod
    def train(
        cls,
        concepts: Sequence[str],
        models: Sequence[Model],
        examples: Views,
        verdicts: np.ndarray,
        background: Views,
        fusion: str = FUSIONS[0],
    ) -> Self:
        positives, negatives = ((verdicts == verdict).sum(axis=0).tolist() for verdict in (YES, NO))
        for concept, count in zip(concepts, positives, strict=True):
            if not count:
                raise WarmerError(f"No item is labelled {concept!r}, so its detector cannot be trained.")
        trained = train(examples, verdicts, background or [view[:0] for view in examples], fusion)
        graph = concept_graph(verdicts == YES).toarray().astype(np.float32)
        return cls(list(concepts), list(models), fusion, positives, negatives, trained, graph)

    def to_bytes(self) -> bytes:
        description = storage.Description(
            concepts=self.concepts,
            models=self.models,
            fusion=self.fusion,
            positives=self.positives,
            negatives=self.negatives,
        )
        return storage.write(description, self.trained, self.graph)

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Self:
        description, trained, graph = storage.read(content, name)
        return cls(**vars(description), trained=trained, graph=graph)

    def apply(
        self,
        read: Callable[[np.ndarray], Views],
        count: int,
        answers: Answers | None = None,
        method: str = "auto",
        diffusion: float | None = None,
    ) -> Detection:
        detectors, choices = self.trained.detectors, [{"old_only": 1.0} for _ in self.concepts]
        if answers is not None and answers.verdicts.any():
            kept = sample_evenly(np.c_[answers.verdicts == YES, answers.verdicts == NO], 2000)
            names = list(FIXED) if method == "auto" else method.split("+")
            detectors, choices, _ = adapt_detectors(
                self.trained, read(answers.rows[kept]), answers.verdicts[kept], names
            )
        scores = np.empty((count, len(self.concepts)), np.float32)
        for rows in row_blocks(count, detectors.weights.shape[1]):
            scores[rows] = detectors.scores(read(np.arange(rows.start, rows.stop)))
        sample = scores[:: max(1, count // 20000)]
        before, after = (
            context.affinities(self.graph, sample, 0),
            context.affinities(self.graph, sample, diffusion or 1),
        )
        if diffusion:
            scores = context.diffuse(scores, self.graph, sample, diffusion)
        return Detection(scores, choices, diffusion or 0.0, before, after)
