"""The researcher's window."""
