"""Profiles one case of a bench file, in Helix's format."""
