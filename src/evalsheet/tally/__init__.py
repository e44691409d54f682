"""Arrays to counts. Tallies merge, so chunks, slices, folds and cluster shards share this code."""
