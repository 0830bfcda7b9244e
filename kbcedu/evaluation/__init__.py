"""Scores, sweeps and contests."""
