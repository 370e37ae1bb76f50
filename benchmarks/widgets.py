"""How soon the explorer answers, in real JupyterLab under Chromium: from a key to a painted frame.

Keys come 200 ms after the last frame, as from someone who looks at each result.
Run `python -m benchmarks.widgets [liver] [large]`. The browser shares the cores with the kernel.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.common import print_table, reference_data
from tests.browser.harness import Notebook, Widget, start_lab

Row = dict[str, object]

BETA, UP, DOWN = '[name="beta"]', "ArrowRight", "ArrowLeft"
LIVER = "from benchmarks.common import mouse_liver; study = mp.Preservation(*mouse_liver())"
LARGE = """
sizes = [2000, 1500, 1200, 1000, 800, 800] + [500] * 8 + [250] * 14 + [100] * 12
study = mp.Preservation(*mp.simulate(sizes, background=20_000 - sum(sizes), samples=100))
"""

# `first` is the frame after the input, which shows whatever the page does by itself. `complete` is
# the frame in which nothing is stale. `stall` is the longest that the page went without a frame.
_STOPWATCH = """(root) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => done(performance.now());
    port2.postMessage(0);
  }));
  const settled = () => new Promise((done) => {
    const check = () => root.ariaBusy == "false" && (observer.disconnect(), done());
    const observer = new MutationObserver(check);
    observer.observe(root, { attributeFilter: ["aria-busy"] });
    check();
  });
  const time = ({ timeStamp: start }) => {
    let [last, stall] = [start, 0];
    const tick = setInterval(() => {
      [stall, last] = [Math.max(stall, performance.now() - last), performance.now()];
    }, 20);
    window.lap = (async () => {
      const first = painted();
      await settled();
      const complete = await painted();
      clearInterval(tick);
      return { first: (await first) - start, complete: complete - start, stall };
    })();
  };
  let pressed;
  root.addEventListener("keydown", (event) => (pressed = event), true);
  root.addEventListener("input", () => time(pressed));
  root.querySelector("table").addEventListener("keydown", time);
}"""
_FIRST_PAINT = """() => {
  window.firstPaint = new Promise((done) => {
    const check = () => document.querySelector('.modpres[aria-busy="false"] svg')
      ? requestAnimationFrame(() => done(performance.now() - window.cellStarted))
      : setTimeout(check, 10);
    check();
  });
}"""
_COUNT_SENT = """
import json
sent, send = [], explorer.send_state
kilobytes = lambda slots: len(json.dumps(slots)) / 1000
explorer.send_state = lambda changed: (sent.append(kilobytes(changed)), send(changed))
"""
_CHANGES = {
    "a step of β": "beta=7",
    "a cutoff": "cutoffs=(2, 12)",
    "selecting the largest module": "selected=[study.summary['size'].idxmax()]",
}


def _laps(explorer: Widget, target: str, keys: list[str], pause: Callable[[], object]) -> list[Row]:
    explorer.locator(target).first.focus()
    laps = []
    for key in keys:
        pause()
        explorer.page.keyboard.press(key)
        laps.append(explorer.page.evaluate("window.lap"))
    return laps


def _row(what: str, laps: list, field: str, target: int | None) -> Row:
    times = [lap[field] for lap in laps]
    figures = {"median ms": median(times), "worst ms": max(times), "n": len(times)}
    return {"step": what, **figures, "target ms": target or ""}


def _open(notebook: Notebook, setup: str) -> tuple[Widget, list[Row]]:
    notebook.evaluate(f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})")
    notebook.evaluate(setup)
    notebook.page.evaluate(_FIRST_PAINT)
    explorer = notebook.show("explorer = mp.Explorer(study); explorer")
    explorer.root.evaluate(_STOPWATCH)
    return explorer, [{"complete": notebook.page.evaluate("window.firstPaint")}]


def _until_idle(notebook: Notebook) -> None:
    """Until the worker has nothing more to compute ahead."""
    notebook.page.wait_for_timeout(100)
    notebook.evaluate(
        "import threading; [t.join() for t in threading.enumerate() if 'modpres-worker' == t.name]"
    )


def _stop_prefetching(notebook: Notebook) -> None:
    notebook.evaluate(
        "results = explorer.state.results\n"
        "results._neighbours = lambda *_: iter(()); results.update({})"
    )
    _until_idle(notebook)
    notebook.evaluate("results.cache.clear()")


def mouse_liver(notebook: Notebook) -> Iterator[Row]:
    reference_data()
    explorer, first_paint = _open(notebook, LIVER)
    yield _row("first paint, with the imports and the statistics", first_paint, "complete", 3000)

    def laps(target: str, keys: list[str], pause_ms: int = 200) -> list[Row]:
        return _laps(explorer, target, keys, lambda: notebook.page.wait_for_timeout(pause_ms))

    yield _row("β, from the first paint on", laps(BETA, [UP] * 11), "complete", 100)
    _until_idle(notebook)
    times = laps('[name="cutoff_high"]', [UP] * 7)
    yield _row("cutoff: table and charts", times, "first", 50)
    yield _row("cutoff: Python has it too", times, "complete", None)
    times = laps("table", ["ArrowDown"] * 7)
    yield _row("selection: table and charts", times, "first", 50)
    yield _row("selection: the module's details too", times, "complete", None)
    _until_idle(notebook)
    yield _row("β, with details open", laps(BETA, [DOWN] * 9), "complete", 100)
    explorer.locator("table").first.press("Escape")
    _stop_prefetching(notebook)
    yield _row("β, with prefetching off", laps(BETA, [UP] * 7, 60), "complete", None)


def large(notebook: Notebook) -> Iterator[Row]:
    explorer, first_paint = _open(notebook, LARGE)
    yield _row("first paint, with the imports and the statistics", first_paint, "complete", None)
    _until_idle(notebook)
    laps = _laps(
        explorer, BETA, [UP, UP, DOWN, DOWN, DOWN], lambda: notebook.page.wait_for_timeout(200)
    )
    yield _row("β, prefetched", laps, "complete", 100)
    _stop_prefetching(notebook)
    laps = _laps(explorer, BETA, [UP] * 3, lambda: None)
    yield _row("β, not prefetched", laps, "complete", 2000)
    yield _row("longest stall of the page meanwhile", laps, "stall", None)


def message_sizes(notebook: Notebook, setup: str) -> Row:
    """The kB of results that the kernel sends to the page, besides the bundle."""
    _open(notebook, setup)
    _until_idle(notebook)
    notebook.evaluate(_COUNT_SENT)
    sizes: Row = {"first frame": notebook.evaluate("kilobytes(explorer._slots)")}
    for name, change in _CHANGES.items():
        notebook.evaluate(f"sent.clear(); explorer.update({change})")
        _until_idle(notebook)
        notebook.evaluate("explorer.send_frame()")
        sizes[name] = notebook.evaluate("sum(sent)")
    return sizes


def main() -> None:
    cases = {
        "liver": ("Mouse liver", mouse_liver, LIVER),
        "large": ("20,000 simulated genes", large, LARGE),
    }
    with tempfile.TemporaryDirectory() as folder, start_lab(folder) as lab:
        for name in sys.argv[1:] or cases:
            title, measure, setup = cases[name]
            with lab.notebook() as notebook:
                print_table(f"{title}: the explorer in JupyterLab", list(measure(notebook)))
            with lab.notebook() as notebook:
                print_table(f"{title}: kB sent", [message_sizes(notebook, setup)])


if __name__ == "__main__":
    main()
