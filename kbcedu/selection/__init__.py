"""Gene selectors. Each is fitted on samples x genes and the class of each sample."""
