"""One module for each command, named after it, that defines ``command``.

``--help`` imports them all, so each imports its slow dependencies inside its function.
"""
