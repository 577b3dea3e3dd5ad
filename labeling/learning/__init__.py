"""What a labelling job learns from its answers: arrays in, arrays out. See docs/labelling-methods.md."""

from labeling.learning.beliefs import Beliefs
from labeling.learning.grouping import clusters
from labeling.learning.hints import Hints
from labeling.learning.learner import Learner
from labeling.learning.space import Space

__all__ = ["Beliefs", "Hints", "Learner", "Space", "clusters"]
