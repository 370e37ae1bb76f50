"""The package as users get it."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import modpres_widgets as mp

ROOT = Path(__file__).parents[1]
LAYERS = ["data", "network", "detection", "statistics", "charts", "export", "widgets"]
USE = """
import sys
import modpres_widgets as mp
assert mp.__file__.startswith(sys.argv[1]), mp.__file__
study = mp.Preservation(*mp.datasets.leukemia())
print(len(study.summary))
assert not {"altair", "anywidget", "ipywidgets"} & set(sys.modules)
mp.Explorer(study).to_html("report.html")
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_runs_outside_the_checkout_without_node(source, tmp_path):
    def run(*command, **options):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if source == "git":
        if not (ROOT / ".git").exists() or not shutil.which("git"):
            pytest.skip("this is not a git checkout")
        requirement = f"git+{ROOT.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", ".", ROOT)
        [requirement] = tmp_path.glob("*-py3-none-any.whl")
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--target", site, requirement)

    bare = {**os.environ, "PYTHONPATH": str(site), "PATH": ""}
    assert run(sys.executable, "-c", USE, site, env=bare).strip() == "15"
    assert (tmp_path / "report.html").stat().st_size > 500_000
    assert (site / "modpres_widgets" / "py.typed").exists()
    assert sum(file.stat().st_size for file in site.glob("*/data/example/*")) < 2_000_000


def test_every_public_name_loads_and_is_documented():
    assert [name for name in mp.__all__ if not getattr(mp, name).__doc__] == []


def test_imports_point_up_the_layers():
    wrong = []
    for depth, layer in enumerate(LAYERS):
        for file in (ROOT / "modpres_widgets" / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom):
                    parts = {*(node.module or "").split(".")[:2]}
                    if parts & set(LAYERS[depth + 1 :]) and (node.level != 1):
                        wrong.append((file.name, node.module))
    assert wrong == []


def test_the_manual_gives_every_statistic_as_it_is_defined():
    page = (ROOT / "docs" / "statistics.md").read_text(encoding="utf-8").replace("\\|", "|")
    for name, row in mp.describe_statistics().iterrows():
        assert f"| `{name}` | " + " | ".join(row if row["null"] else row[:-1]) + " |" in page
