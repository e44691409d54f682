"""Cells to what they hold: text, numbers and sets of labels."""
