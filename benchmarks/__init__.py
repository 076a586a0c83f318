"""Speed and memory, each measured beside its peer in one run."""
