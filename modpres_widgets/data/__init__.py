"""Reading files, matching ids, the input report and the example."""

from modpres_widgets.data import datasets

__all__ = ["datasets"]
