"""Each task, from its inputs to a `Run`: every model's scorecard, and its case for the checks."""
