"""Counts to estimates: every metric, its interval, and differences between models."""
