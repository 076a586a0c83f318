"""Generated training scenes, with designed labels: what the studies of people hardly show."""
