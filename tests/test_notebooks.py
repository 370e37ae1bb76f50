"""The tutorials run, say what is true, and are committed clean."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.manual import NOTEBOOKS, ROOT, prose, python_blocks, read_notebook
from tests.notebook_facts import FACTS, states

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def first_cell(path):
    return next(cell.source for cell in read_notebook(path).cells if cell.cell_type == "code")


def test_every_notebook_has_its_facts_checked():
    assert [path.name[0] for path in NOTEBOOKS] == list(FACTS)


@each_notebook
def test_it_runs_without_warnings_and_its_answers_hold(path, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    notebook, text = read_notebook(path), prose(path)
    facts = str(ROOT / "tests" / "notebook_facts.py")
    check = f"import runpy\nrunpy.run_path({facts!r})['check']({path.name!r}, {text!r}, globals())"
    for code in [*(code for _, code in python_blocks(text)), check]:
        notebook.cells.append(nbformat.v4.new_code_cell(code))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [one.text for one in outputs if "Warning" in one.get("text", "")] == []
    assert {file.name for file in tmp_path.iterdir()} <= {"ipython", "tutorial_output"}


def test_a_stale_answer_is_noticed():
    text = "Yes. Pink has 83 genes and scores 6.9."
    sentence = ". {} has {} genes and scores {}."
    assert states(text, sentence, ["pink", 83, 6.86])
    for wrong in (["tan", 83, 6.86], ["pink", 84, 6.86], ["pink", 83, 7.3]):
        assert not states(text, sentence, wrong)


@each_notebook
def test_it_is_committed_clean(path):
    notebook = read_notebook(path)
    nbformat.validate(notebook)
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    assert notebook.metadata.kernelspec.name == "python3"
    for cell in notebook.cells:
        assert not cell.get("outputs")
        assert not cell.get("execution_count")
    assert prose(path).count("**Try it.**") == prose(path).count("<summary>Answer") > 0
    assert first_cell(path) == first_cell(NOTEBOOKS[0])


class TestFirstCell:
    """In an environment that has our dependencies, as Colab has, but not our package."""

    @pytest.fixture
    def run(self, tmp_path):
        home = tmp_path / "environment"
        venv.create(home, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
        lent = tmp_path / "lent"
        lent.mkdir()
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if "modpres_widgets" not in entry.name:
                (lent / entry.name).symlink_to(entry)
        Path(paths["purelib"], "lent.pth").write_text(str(lent))
        # pip reads this "0" as "do not isolate", so it builds with the hatchling that we lend it.
        offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PYTHONPATH": ""}

        def run(source=""):
            cell = first_cell(NOTEBOOKS[0]).replace('SOURCE = ""', f"SOURCE = {source!r}")
            code = f"{cell}\nimport modpres_widgets as mp\nprint(mp.__file__)"
            command = [Path(paths["scripts"], "python"), "-c", code]
            options = {"cwd": tmp_path, "env": os.environ | offline}
            return subprocess.run(command, capture_output=True, text=True, **options)

        return run

    def test_with_no_source_it_says_what_to_do(self, run, tmp_path):
        (tmp_path / "modpres_widgets").mkdir()  # as a clone leaves: importable, but empty
        assert "ImportError: Upload the modpres_widgets wheel" in run().stderr

    def test_it_installs_a_wheel_once(self, run, tmp_path):
        build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
        subprocess.run(build, check=True, capture_output=True)
        done = run()
        assert done.stdout.startswith(str(tmp_path / "environment")), done.stderr
        [wheel] = tmp_path.glob("*.whl")
        wheel.write_text("a second installation would fail")
        assert run().stdout == done.stdout

    @pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="no git")
    def test_it_installs_from_git(self, run, tmp_path):
        done = run(ROOT.as_uri())
        assert done.stdout.startswith(str(tmp_path / "environment")), done.stderr

    def test_it_passes_on_the_message_of_pip(self, run, tmp_path):
        (tmp_path / "modpres_widgets-1.0-py3-none-any.whl").write_text("half an upload")
        assert "is invalid" in run().stderr
