"""Soft threshold, topological overlap, tree cuts and merging."""
