"""Keeps the results up with the settings. The latest settings win, and nothing stale is kept."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import product
from threading import Condition, Lock
from time import monotonic
from typing import Any

from modpres_widgets.widgets.cache import Cache, Values, agrees
from modpres_widgets.widgets.context import Context, Sources
from modpres_widgets.widgets.drawing import Drawing, Scene, draw, is_cached
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.parameters import BETA, TAU
from modpres_widgets.widgets.selection import Selection
from modpres_widgets.widgets.worker import Worker, describe_failure, politely
from modpres_widgets.work import Cancelled, watch

_log = logging.getLogger(__name__)

# Seconds before working ahead, which would slow the page while it paints. After a step of the
# slider another is likely, so that pause is short.
_PAUSE_AFTER_A_STEP, _PAUSE_AFTER_ANYTHING_ELSE = 0.05, 0.4
# The nearest steps are always computed ahead, and further ones until this much time has gone.
_NEAREST_STEPS = 4
_PREFETCH_SECONDS = 3

_Task = tuple[Context, Panel | None]


@dataclass(frozen=True)
class Shown:
    """The last good drawing of a panel, the settings of the last attempt, and why that failed."""

    drawing: Drawing | None
    reads: Values
    error: str = ""
    is_draft: bool = False


class Results:
    """The values of all settings, with the scene and the visible panels that follow from them."""

    def __init__(
        self, sources: Sources, values: Values, visible: Callable[[Values], Sequence[Panel]]
    ) -> None:
        self.sources = sources
        self.values = values
        self.cache = Cache()
        self.lock = Condition()
        self.shown: dict[Panel, Shown] = {}
        self.failure: Exception | None = None
        self.progress: tuple[str, int, int] | None = None
        self.has_page = False
        self._visible = visible
        self._computing = Lock()
        self._worker = Worker(lambda: self._step(background=True) or self._use_pause())
        self._ahead: Iterator[_Task] = iter(())
        self._pause = _PAUSE_AFTER_A_STEP
        self.closed = False
        context = self.context()
        self.scene: Scene = draw(context, None)
        self._scene_reads: Values = context.reads
        self._selection = Selection()

    def context(self, values: Values | None = None, *, draft: bool = False) -> Context:
        return Context(self.sources, values or self.values, self.cache, {}, [] if draft else None)

    def update(self, changes: Values) -> None:
        with self.lock:
            if changes.keys() & {"selected", "gene"}:
                # Names that come with a new cut are of that cut; any others, of what is on screen.
                shaping = changes.keys() & self._scene_reads.keys()
                ahead = any(changes[name] != self.values[name] for name in shaping)
                values, tree = {**self.values, **changes}, None if ahead else self.scene.tree
                self._selection = Selection(values["selected"], values["gene"], tree)
            self._set(changes)

    def _set(self, changes: Values) -> None:
        with self.lock:
            previous, self.values = self.values, {**self.values, **changes}
            falling = self.values["beta"] < previous["beta"]
            stepped = any(self.values[name] != previous[name] for name in ("beta", "tau"))
            self._pause = _PAUSE_AFTER_A_STEP if stepped else _PAUSE_AFTER_ANYTHING_ELSE
            self._ahead = self._neighbours(self.values, -1 if falling else 1)
            self.lock.notify_all()

    def replace_sources(self, sources: Sources) -> None:
        with self._computing, self.lock:
            self.sources, self.shown = sources, {}
            self.cache.clear()

    @property
    def scene_is_stale(self) -> bool:
        return not self.scene_holds_for(self.values)

    def scene_holds_for(self, values: Values) -> bool:
        return agrees(self._scene_reads, values)

    def is_stale(self, panel: Panel) -> bool:
        return panel not in self.shown or not agrees(self.shown[panel].reads, self.values)

    @property
    def busy(self) -> bool:
        with self.lock:
            stale = self.scene_is_stale or any(map(self.is_stale, self._visible(self.values)))
            return stale and not self.closed

    @property
    def drafts(self) -> list[Panel]:
        """The panels on screen that were drawn without something slow."""
        shown = self.shown
        return [one for one in self._visible(self.values) if one in shown and shown[one].is_draft]

    def finish(self) -> None:
        """Bring everything up to date on this thread, where an interrupt can reach it."""
        while self.busy:
            self._step(background=False)

    def start(self, *, wait: float) -> None:
        """Bring everything up to date on the worker, and wait at most so many seconds for it."""
        with self.lock:
            # Not left to the worker, which may take a moment to drop what it is computing ahead.
            for panel in (None, *self._visible(self.values)):
                stale = self.scene_is_stale if panel is None else self.is_stale(panel)
                if stale and not self.closed:
                    if not is_cached(context := self.context(), panel):
                        break
                    self._compute(context, panel)
            self._worker.wake()
            self.lock.wait_for(lambda: not self.busy, wait)

    def close(self) -> None:
        with self.lock:
            self.closed = True
            self.lock.notify_all()
        self._worker.join()
        self.cache.clear()
        self.shown = {}

    def _step(self, *, background: bool) -> bool:
        """Compute the first thing that is stale, and say whether there was any."""
        with self._computing:
            with self.lock:
                if not self.busy:
                    return False
                context = self.context(draft=self.has_page)
                stale = filter(self.is_stale, self._visible(self.values))
                panel = None if self.scene_is_stale else next(stale)
            with self._watching(context, panel) if background else nullcontext():
                self._compute(context, panel)
            return True

    def _compute(self, context: Context, panel: Panel | None) -> None:
        """Draw a panel, or else the scene, and keep it if what it read is still so."""
        try:
            outcome = draw(context, panel)
        except Cancelled:
            return
        except Exception as error:
            _log.debug("A view could not be computed.", exc_info=True)
            outcome = error
        finally:
            self.progress = None
        with self.lock:
            if agrees(context.reads, self.values):
                self._keep(panel, outcome, context)
            self.lock.notify_all()

    def _keep(self, panel: Panel | None, outcome: Any, context: Context) -> None:
        failed, reads = isinstance(outcome, Exception), context.reads
        if panel is not None and failed:
            last = self.shown[panel].drawing if panel in self.shown else None
            self.shown[panel] = Shown(last, reads, describe_failure(outcome))
        elif panel is not None:
            self.shown[panel] = Shown(outcome, reads, is_draft=bool(context.put_off))
        elif failed:
            # The controls go back, so that they describe the result that stays on screen.
            self.failure = outcome
            threshold = "soft" if self._scene_reads.get("tau") is None else "hard"
            self.update({**self._scene_reads, "threshold": threshold})
        else:
            self.scene, self._scene_reads = outcome, reads
        modules = self.scene.modules
        if modules is not None and (panel is None or not {*self.values["selected"]} <= {*modules}):
            self._selection = self._selection.made_in(self.scene)
            if (names := self._selection.names_in(self.scene)) != self.values["selected"]:
                self._set({"selected": names})

    def _watching(
        self, context: Context, panel: Panel | None, *, gives_way: bool = False
    ) -> AbstractContextManager[None]:
        """Cancels work once something else is waiting, unless its own result is what is wanted."""

        def cancelled() -> bool:
            wanted = agrees(context.reads, self.values) and (
                panel is None or (panel in self._visible(self.values) and not self.scene_is_stale)
            )
            return self.closed or ((gives_way or not wanted) and self.busy)

        def on_progress(label: str, done: int, total: int) -> None:
            self.progress = label, done, total

        return watch(on_progress=on_progress, cancelled=cancelled)

    def _neighbours(self, values: Values, direction: int) -> Iterator[_Task]:
        """Drafts of the slider's nearest steps, then those in full, then drafts of the rest."""
        if self.scene.study is None or self.scene.study.network is None:
            return
        slider = BETA if values["tau"] is None else TAU
        distances = range(1, round((slider.high - slider.low) / slider.step) + 1)
        offsets = (sign * n * slider.step for n in distances for sign in (direction, -direction))
        steps = [round(values[slider.name] + offset, 6) for offset in offsets]
        steps = [step for step in steps if slider.low <= step <= slider.high]
        nearest, rest = steps[:_NEAREST_STEPS], steps[_NEAREST_STEPS:]
        deadline = monotonic() + _PREFETCH_SECONDS
        plan = [*product(nearest, [True]), *product(nearest, [False]), *product(rest, [True])]
        for number, (step, draft) in enumerate(plan):
            if number >= _NEAREST_STEPS and monotonic() > deadline:
                return
            for panel in (None, *self._visible(values)):
                yield self.context({**values, slider.name: step}, draft=draft), panel

    def _use_pause(self) -> bool:
        """Complete the drafts and then compute ahead. Say whether new work cut that short."""
        with self.lock:
            ahead = self._ahead
            if self.lock.wait_for(lambda: self.closed or self._ahead is not ahead, self._pause):
                return not self.closed
        return politely(lambda: self._work_ahead(ahead))

    def _work_ahead(self, ahead: Iterator[_Task]) -> bool:
        for draft in self.drafts:
            context = self.context()
            with self._computing, self._watching(context, draft, gives_way=True):
                self._compute(context, draft)
            return not self.closed
        for context, panel in ahead:
            try:
                with self._computing, self._watching(context, panel):
                    draw(context, panel)
            except Exception:  # If these settings are ever asked for, that attempt will say why.
                _log.debug("A prefetch stopped.", exc_info=True)
            if self.closed or self._ahead is not ahead or self.busy:
                return not self.closed
        return False
