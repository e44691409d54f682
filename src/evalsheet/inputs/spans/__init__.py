"""Tagged sentences, for the spans task."""
