"""Take the pictures in docs/images from real JupyterLab: `python -m scripts.screenshots`."""

import tempfile
from pathlib import Path

from tests.browser.harness import start_lab

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        start_lab(folder) as lab,
        lab.notebook(height=1700, scale=1.5) as notebook,
    ):
        notebook.evaluate("study = mp.Preservation(*mp.datasets.leukemia())")
        explorer = notebook.show(
            "explorer = mp.Explorer(study, traits=mp.datasets.leukemia_traits(),"
            " selected='greenyellow')\nexplorer"
        )
        explorer.screenshot(IMAGES / "explorer.png")
        notebook.set_theme("Dark")
        notebook.evaluate("explorer.update(tab='separability', detail_tab='network')")
        explorer.locator("[data-panel=network] canvas").first.wait_for()
        explorer.screenshot(IMAGES / "explorer-dark.png")


if __name__ == "__main__":
    main()
