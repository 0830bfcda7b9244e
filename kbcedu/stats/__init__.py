"""Statistical tests: arrays and frames in, a frame out."""

SIGNIFICANCE_LEVEL = 0.05
