"""Taking part from a browser. The rules run here, in Python, and the page only draws."""
