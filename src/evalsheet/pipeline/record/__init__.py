"""What the results keep besides figures, so that they can be audited and rendered anywhere."""
