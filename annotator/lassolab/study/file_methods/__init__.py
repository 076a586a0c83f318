"""The methods of `StudyFile`, by job.

Slow libraries are imported by the methods that need them, which keeps `status` and the window's
start-up short.
"""
