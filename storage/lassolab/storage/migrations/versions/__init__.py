"""One module for each released format."""
