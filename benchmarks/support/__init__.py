"""What several benchmarks share: synthetic inputs, and the timing of processes."""
