"""Export a study as a folder, and import one."""
