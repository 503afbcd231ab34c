"""Which steps hold, which line is to blame, and what would mend it."""
