"""The window in which people label a file of their own."""
