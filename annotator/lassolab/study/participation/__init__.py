"""The rules of taking part, which every front end follows."""
