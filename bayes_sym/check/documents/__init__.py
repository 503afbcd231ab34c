"""From a file to its formulas, each token with the place where it was written."""
