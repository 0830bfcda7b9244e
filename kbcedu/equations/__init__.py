"""One function for each equation of the two papers. docs/equations.md is the map."""
