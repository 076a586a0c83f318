"""What fast code shares: compiled kernels, threads, slices of long work and bitsets."""
