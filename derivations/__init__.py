"""The catalogue: one worked exercise to a module. A is on one parameter, and B on several."""
