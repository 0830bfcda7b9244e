"""The biclustering estimators. X is genes x conditions."""
