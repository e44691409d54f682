"""Which rows of two inputs are the same rows."""
