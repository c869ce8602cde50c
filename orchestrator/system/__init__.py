"""Processes, files, locks, the cache and git. Nothing here knows what a kernel is."""
