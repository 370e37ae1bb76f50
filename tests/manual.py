"""The pages and notebooks that users read."""

import re
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/[0-9]_*.ipynb"))


def read_notebook(path):
    return nbformat.read(path, as_version=4)


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    cells = read_notebook(path).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def python_blocks(text):
    """The line on which each block starts, and its code. "python notest" is not a match."""
    blocks = re.finditer(r"^ *```python *\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    return [(text.count("\n", 0, block.start(1)), block[1]) for block in blocks]
