"""What a syntax tree means, given the rest of its document."""
