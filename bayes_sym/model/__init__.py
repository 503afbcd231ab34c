"""Models and queries: their one grammar, and the network of random variables that a model stands for."""
