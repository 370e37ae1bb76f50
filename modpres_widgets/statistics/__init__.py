"""Preservation, its nulls, and the analyses built on a study."""
