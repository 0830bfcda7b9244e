"""The six selectors that the KBCGS paper competes with, and other baselines.

All have the interface of `kbcedu.KBCGS`: ``fit(X, y)`` with X as samples x genes.
"""

from kbcedu.baselines.mrmr import MRMR
from kbcedu.baselines.multivariate import SVMRFE, AllGenes, ElasticNet
from kbcedu.baselines.relieff import ReliefF
from kbcedu.baselines.univariate import (
    AnovaF,
    ChiSquare,
    GiniIndex,
    InformationGain,
    KruskalWallis,
    RandomGenes,
)

__all__ = [
    "MRMR",
    "SVMRFE",
    "AllGenes",
    "AnovaF",
    "ChiSquare",
    "ElasticNet",
    "GiniIndex",
    "InformationGain",
    "KruskalWallis",
    "RandomGenes",
    "ReliefF",
]
