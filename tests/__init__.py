"""A regular package, or the one of this name that IPython 7 puts on the path would hide it."""
