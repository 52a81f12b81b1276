"""Cleaning and storing what was read, for the command line and the workers alike."""
