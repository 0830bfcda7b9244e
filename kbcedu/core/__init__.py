"""The data types, checks and formatting that every other package uses."""
