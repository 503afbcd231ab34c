"""Results as people read them: the model language, LaTeX, Markdown, JSON, plots, and code to compute with."""
