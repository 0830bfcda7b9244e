"""From measured values to a matrix that is ready for clustering or gene selection."""

from kbcedu.preparation.preparer import Preparer, prepare

__all__ = ["Preparer", "prepare"]
