"""Classifiers that carry labels from an old domain over to a new one, where there are few."""

from labeling.adaptation.automatic import Blend, adapt
from labeling.adaptation.estimators import (
    AdaptiveSVM,
    Combined,
    CrossDomainSVM,
    FeatureReplication,
    NewOnly,
    OldOnly,
)

__all__ = [
    "AdaptiveSVM",
    "Blend",
    "Combined",
    "CrossDomainSVM",
    "FeatureReplication",
    "NewOnly",
    "OldOnly",
    "adapt",
]
