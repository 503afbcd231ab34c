"""What Python users call: models, their results, and the checker."""
