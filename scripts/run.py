"""Set everything up in .venv, then open the quick-start notebook or run the tests.

python3 scripts/run.py notebook [JupyterLab's options]
python3 scripts/run.py test [pytest's options]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
TASKS = {
    # The notebooks link to docs/, so the server starts above both.
    "notebook": (
        "anndata,images,lab",
        ["jupyterlab", "notebooks/1_quick_start.ipynb", f"--ServerApp.root_dir={ROOT}"],
    ),
    "test": ("test", ["pytest"]),
}


def install(extras: str) -> None:
    """Install once for each version of pyproject.toml, so that later runs need no network."""
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    done = ENVIRONMENT / f"installed-{extras}-{version}"
    if done.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extras}]"]
    if subprocess.call(command, cwd=ROOT):
        sys.exit("The installation failed; pip's message above says why.")
    done.touch()


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an old Python meets first)
        sys.exit("modpres_widgets needs Python 3.11 or later.")
    extras, command = TASKS[sys.argv[1]]
    install(extras)
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen(
        [PYTHON, "-m", *command, *sys.argv[2:]], cwd=ROOT, env=environment
    ) as task:
        while True:
            try:
                return task.wait()
            except KeyboardInterrupt:
                continue  # the task gets Ctrl-C too, and JupyterLab asks before it stops


if __name__ == "__main__":
    sys.exit(main())
