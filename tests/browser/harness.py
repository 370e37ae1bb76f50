"""Real JupyterLab under Chromium, on loopback only. The tests, benchmarks and screenshots use it.

with start_lab(folder) as lab, lab.notebook() as notebook:
    explorer = notebook.show("mp.Explorer(study)")
    explorer.slide("beta", 8)
    explorer.screenshot("explorer.png")
"""

import ast
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlparse

from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 90_000
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
}
KERNEL_SETUP = """
import importlib.metadata, modpres_widgets as mp

# JupyterLab 4 has only the front end of ipywidgets 8, which draws the models of 7 (as on Colab)
# once they claim its version.
if importlib.metadata.version("ipywidgets").startswith("7."):
    import ipywidgets
    def _open(self, original=ipywidgets.Widget.open):
        for part in ("_model_module", "_view_module"):
            if str(getattr(self, part)).startswith("@jupyter-widgets/"):
                self.set_trait(f"{part}_version", "2.0.0")
        original(self)
    ipywidgets.Widget.open = _open
"""
expect.set_options(timeout=30_000)


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def start_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def start_lab(folder):
    """A server of this interpreter, with all its files under `folder`, and a browser."""
    folder, token = Path(folder), secrets.token_hex(16)
    settings = folder / "config" / "lab" / "user-settings"
    for name, values in _SETTINGS.items():
        file = settings / f"{name.replace(':', '/')}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    (folder / "notebooks").mkdir(exist_ok=True)
    private = {f"JUPYTER_{kind.upper()}_DIR": kind for kind in ("config", "data", "runtime")}
    environment = os.environ | {name: str(folder / kind) for name, kind in private.items()}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # users' imports come from bytecode
    environment["IPYTHONDIR"] = str(folder / "ipython")
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"),
        f"--ServerApp.root_dir={folder / 'notebooks'}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    with ExitStack() as stack:
        log = stack.enter_context((folder / "server.log").open("w"))
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        stack.callback(server.wait, 60)
        stack.callback(server.terminate)
        browser = stack.enter_context(start_browser())
        yield Lab(browser, _address(server, folder), token, folder / "notebooks")


def _address(server, folder):
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        for file in (folder / "runtime").glob("jpserver-*.json"):
            if text := file.read_text():
                return f"http://127.0.0.1:{json.loads(text)['port']}"
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(folder / 'server.log').read_text()}")


class Tab:
    """A browser page. `problems` collects console errors and every request beyond loopback."""

    def __init__(self, browser, *, width=1400, height=1300, scale=1, **options):
        viewport = {"width": width, "height": height}
        self.context = browser.new_context(viewport=viewport, device_scale_factor=scale, **options)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.context.route(lambda url: not _is_local(url), self._refuse)
        self.page = self.context.new_page()
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(f"{error!r} {error.stack}"))
        self.page.on("console", self._note)

    def _refuse(self, route):
        self.problems.append(f"request: {route.request.url}")
        route.abort()

    def _note(self, message):
        # JupyterLab asks after the language server extension, which is switched off.
        if urlparse(message.location["url"]).path == "/lsp/status":
            return
        from_bundle = message.location["url"].startswith("blob:")
        if message.type == "error" or (message.type == "warning" and from_bundle):
            self.problems.append(f"{message.type}: {message.text} at {message.location['url']}")

    def resize(self, width, height=None):
        height = height or self.page.viewport_size["height"]
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.wait_for_timeout(400)

    def open_file(self, path):
        """A page written by `to_html`."""
        self.page.goto(Path(path).resolve().as_uri())
        return Widget(self.page.locator(".modpres")).wait()

    def close(self):
        self.context.close()


def _is_local(url):
    parts = urlparse(url)
    return parts.scheme in ("file", "blob", "data") or parts.hostname == "127.0.0.1"


class Lab:
    def __init__(self, browser, address, token, folder):
        self.browser, self.address, self.token, self.folder = browser, address, token, folder

    @contextmanager
    def notebook(self, **options):
        """A new notebook with its own kernel, in which `mp` is imported. Options as for `Tab`."""
        name = f"notebook-{secrets.token_hex(4)}"
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        empty = {"cells": [], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
        (self.folder / f"{name}.ipynb").write_text(json.dumps(empty))
        notebook = Notebook(self.browser, **options)
        try:
            notebook.open(
                f"{self.address}/lab/workspaces/{name}/tree/{name}.ipynb?token={self.token}"
            )
            notebook.evaluate(KERNEL_SETUP)
            yield notebook
            notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        finally:
            notebook.close()


class Notebook(Tab):
    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_function(
            """() => !document.getElementById("jupyterlab-splash") &&
            window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == "idle"
            """
        )
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def evaluate(self, code):
        """Run code outside any cell, and give its last expression: a literal, or else as text."""
        reply = self.page.evaluate(
            """async (code) => {
              const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
              const future = kernel.requestExecute({ code, store_history: false });
              let text = null;
              future.onIOPub = ({ header, content }) => {
                if (header.msg_type == "execute_result") text = content.data["text/plain"];
              };
              return { ...(await future.done).content, text };
            }""",
            code,
        )
        if reply["status"] != "ok":
            raise AssertionError("\n".join(reply.get("traceback", [reply["status"]])))
        try:
            return ast.literal_eval(reply["text"] or "None")
        except (ValueError, SyntaxError):
            return reply["text"]

    def run(self, code):
        """Run code in a new last cell, and give that cell."""
        index, error = self.page.evaluate(
            """async (source) => {
              const { content } = jupyterapp.shell.currentWidget;
              const index = content.model.cells.length;
              content.model.sharedModel.addCell({ cell_type: "code", source });
              content.deselectAll();
              content.activeCellIndex = index;
              window.cellStarted = performance.now();
              await jupyterapp.commands.execute("notebook:run-cell");
              const outputs = content.model.cells.get(index).outputs.toJSON();
              return [index, outputs.find((one) => one.output_type == "error")?.traceback];
            }""",
            code,
        )
        assert not error, "\n".join(error)
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def show(self, code):
        """Run a cell that displays one of our widgets, and give that once it is drawn."""
        return Widget(self.run(code).locator(".modpres").first).wait()

    def clear(self):
        """Close every widget and remove every cell, keeping the kernel."""
        self.evaluate("import ipywidgets; ipywidgets.Widget.close_all()")
        self.page.evaluate(
            """() => {
              const { sharedModel } = jupyterapp.shell.currentWidget.content.model;
              sharedModel.deleteCellRange(0, sharedModel.cells.length);
            }"""
        )

    def set_theme(self, name):
        """ "Light" or "Dark"."""
        self.page.evaluate(
            "(theme) => jupyterapp.commands.execute('apputils:change-theme', { theme })",
            f"JupyterLab {name}",
        )
        self.page.wait_for_selector(f"body[data-jp-theme-name$='{name}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


class Widget:
    """One `.modpres` root. Each action waits until its result is drawn."""

    def __init__(self, root):
        self.root, self.page, self.locator = root, root.page, root.locator

    def wait(self):
        expect(self.root).to_have_attribute("aria-busy", "false", timeout=TIMEOUT_MS)
        return self

    def control(self, name):
        return self.locator(f'[name="{name}"]')

    def slide(self, name, value):
        self.control(name).fill(str(value))
        return self.wait()

    def choose(self, name, value):
        self.control(name).select_option(str(value))
        return self.wait()

    def open_tab(self, title):
        self.root.get_by_role("tab", name=title, exact=True).click()
        return self.wait()

    def press_button(self, name):
        """Run an action to its end."""
        self.control(name).click()
        self.wait()
        expect(self.control(name)).not_to_have_text("Cancel", timeout=TIMEOUT_MS)
        return self.wait()

    def table(self, name="modules"):
        return self.locator(f'.mp-table[data-name="{name}"]')

    def column(self, column, table="modules"):
        """The texts of the rows that are drawn; of a bar, its value."""
        cells = self.table(table).locator(f'tbody td[data-column="{column}"]')
        return cells.evaluate_all(
            "(all) => all.map((cell) => (cell.querySelector('.mp-value') ?? cell).textContent)"
        )

    def row(self, module):
        return self.table().locator(f"tr[data-module={json.dumps(module, ensure_ascii=False)}]")

    def select(self, module, *modifiers):
        self.row(module).click(modifiers=list(modifiers))
        return self.wait()

    def selected(self):
        rows = self.table().locator('tr[aria-selected="true"]')
        return rows.evaluate_all("(all) => all.map((row) => row.dataset.module)")

    def figure(self, name):
        return self.locator(f'.mp-figure[data-name="{name}"]')

    def mark_position(self, figure, **fields):
        """The middle, on the page, of the mark with a tooltip whose datum has these fields."""
        self.figure(figure).scroll_into_view_if_needed()
        marks = self.figure(figure).evaluate("(figure) => figure.marks()")
        found = [mark for mark in marks if fields.items() <= mark["datum"].items()]
        assert found, f"no mark of {figure} has {fields}"
        return found[0]["x"], found[0]["y"]

    def click_mark(self, figure, **fields):
        self.page.mouse.click(*self.mark_position(figure, **fields))
        return self.wait()

    def export(self, label):
        """The download of a menu entry, such as "Gene list as TXT"."""
        self.root.get_by_role("button", name="Export", exact=True).click()
        with self.page.expect_download() as download:
            self.root.get_by_role("button", name=label, exact=True).click()
        return download.value

    def screenshot(self, path):
        self.wait()
        self.page.wait_for_timeout(200)
        self.root.screenshot(path=path)
