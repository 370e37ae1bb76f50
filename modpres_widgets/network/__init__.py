"""Profiles, adjacency, the sweep and eigengenes."""
