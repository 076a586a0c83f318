"""What the researcher's window shows and does, without Qt."""
