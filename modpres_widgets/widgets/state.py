"""The one state behind all the views of a study: settings, selection, and the latest results."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.widgets.cache import Result, Values
from modpres_widgets.widgets.context import Action, Sources, unpacked
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.parameters import CUT, SHARED, TAU
from modpres_widgets.widgets.results import Results
from modpres_widgets.widgets.settings import Setting, SettingError
from modpres_widgets.widgets.worker import Job, describe_failure

if TYPE_CHECKING:
    from modpres_widgets.widgets.widget import Widget

_RUNS_KEPT = 8
_MOST_NAMES_LISTED = 12

open_states: WeakSet[State] = WeakSet()
_numbers = count()


class State:
    """Checks each change, runs actions, and tells the views. Views never talk to each other."""

    def __init__(self, sources: Sources, origin: Any) -> None:
        self.origin, self.number = origin, next(_numbers)
        self.views: tuple[Widget, ...] = ()
        self.settings: dict[str, Setting] = {setting.name: setting for setting in SHARED}
        self.actions: dict[str, Action] = {}
        self.jobs: dict[str, tuple[Job, Callable[[Any], None]]] = {}
        self.message = ""
        defaults = {setting.name: setting.default for setting in SHARED}
        self.results = Results(sources, defaults | _values_of(sources), self._visible)

    @staticmethod
    def of(source: Any) -> State | None:
        """The latest open state that was made from this study, tree or cohorts, or shows it."""
        states = sorted(open_states, key=lambda state: -state.number)
        made = (state for state in states if state.origin is source)
        showing = (state for state in states if state.results.scene.study is source)
        return next(made, None) or next(showing, None)

    @property
    def values(self) -> Values:
        return self.results.values

    @property
    def sources(self) -> Sources:
        return self.results.sources

    @property
    def error(self) -> str:
        failure = self.results.failure
        return self.message or (describe_failure(failure) if failure else "")

    def declare(self, controls: Iterable[Setting | Action]) -> None:
        defaults: dict[str, Any] = {}
        for control in unpacked(controls):
            if isinstance(control, Action):
                self.actions[control.name] = control
                defaults[control.runs] = ()
            else:
                self.settings[control.name] = control
                defaults[control.name] = control.default
        with self.results.lock:
            self.results.update(defaults | dict(self.values))

    def attach(self, view: Widget) -> None:
        self.views += (view,)
        open_states.add(self)

    def detach(self, view: Widget) -> None:
        """The last view to go takes the threads and the caches with it."""
        self.views = tuple(other for other in self.views if other is not view)
        if not self.views:
            open_states.discard(self)
            jobs, self.jobs = self.jobs, {}
            for job, _ in jobs.values():
                job.stop()
            self.results.close()

    def change(self, changes: Values) -> None:
        """Check the changes and record them, all or none. Nothing is computed yet."""
        if self.results.closed:
            raise SettingError("This view has been closed. Make a new one from the study.")
        with self.results.lock:
            checked = {name: self.settings[name].validate(value) for name, value in changes.items()}
            checked = self._implied(checked)
            self._check({**self.values, **checked}, checked)
            self.message, self.results.failure = "", None
            self.results.update(checked)

    def finish(self) -> None:
        """What a call from Python does after a change: compute, show, and raise a failure."""
        earlier = self.results.failure
        try:
            self.results.finish()
        finally:
            if self.results.has_page:
                self.results.start(wait=0)
            self.publish()
        if self.results.failure not in (None, earlier):
            raise self.results.failure

    def publish(self) -> None:
        for view in self.views:
            view.send_frame()
        for view in self.views:
            view.notify_observers()

    def run(self, action: Action) -> Any:
        """Run an action on this thread, show its result and return it."""
        run = self._prepare(action)()
        self._record(action, run)
        self.finish()
        return run.value

    def start(self, action: Action) -> None:
        work = self._prepare(action)
        self.start_job(action.name, action.label, work, lambda run: self._record(action, run))

    def start_job(
        self, name: str, label: str, work: Callable[[], Any], then: Callable[[Any], None]
    ) -> None:
        """`then` gets the result in `collect`, on a thread that may use a comm."""
        if name not in self.jobs:
            self.message = ""
            self.jobs = self.jobs | {name: (Job(label, work), then)}

    def cancel(self, name: str) -> None:
        if name in self.jobs:
            self.jobs[name][0].cancelled.set()

    def collect(self) -> None:
        """Take in the jobs that have ended."""
        with self.results.lock:
            ended = {name: entry for name, entry in self.jobs.items() if entry[0].done.is_set()}
            self.jobs = {name: entry for name, entry in self.jobs.items() if name not in ended}
        for job, then in ended.values():
            if job.error is not None:
                self.message = f"{job.label}: {describe_failure(job.error)}"
            elif job.result is not None:
                then(job.result)

    def _prepare(self, action: Action) -> Callable[[], Result]:
        context = self.results.context()
        own = {setting.name for setting in action.settings} | {action.runs}

        def work() -> Result:
            value = action.run(context)
            return Result(value, {name: v for name, v in context.reads.items() if name not in own})

        return work

    def _record(self, action: Action, run: Result) -> None:
        with self.results.lock:
            if run.value is None:
                return
            if action.sets:
                self.results.update({action.sets: run.value})
            else:
                self.results.update({action.runs: (run, *self.values[action.runs])[:_RUNS_KEPT]})

    def _visible(self, values: Values) -> list[Panel]:
        return [panel for view in self.views for panel in view.visible_panels(values)]

    def _implied(self, changes: dict[str, Any]) -> dict[str, Any]:
        if changes.get("tau") is not None and "beta" in changes:
            raise SettingError("Give beta (a soft threshold) or tau (a hard one), not both.")
        if "beta" in changes or changes.get("threshold") == "soft":
            changes.setdefault("tau", None)
        elif changes.get("threshold") == "hard":
            changes.setdefault("tau", self.values["tau"] or TAU.automatic)
        if "tau" in changes:
            changes["threshold"] = "soft" if changes["tau"] is None else "hard"
        selected: Any = changes.get("selected", self.values["selected"])
        if changes.get("gene"):
            changes |= self._find(changes["gene"], selected)
        elif selected != self.values["selected"]:
            changes["gene"] = ""
        if "cohort" in changes:
            changes["cohort"] = self._cohort(changes["cohort"])
        return changes

    def _find(self, text: str, selected: tuple[str, ...]) -> dict[str, Any]:
        from modpres_widgets.statistics.module_detail import find_gene

        scene = self.results.scene
        if scene.study is not None:
            found = find_gene(scene.study, text)
            genes, modules = found["gene"].tolist(), found["module"].tolist()
        elif scene.tree is not None and text in scene.tree.labels:
            genes, modules = [text], [str(scene.tree.labels[text])]
        else:
            return {}
        if not genes:
            raise SettingError(f"No gene among those analysed is called {text!r}.")
        known = scene.modules or ()
        proper = [pair for pair in zip(genes, modules, strict=True) if pair[1] in known]
        if not proper:
            raise SettingError(f"{text} is in no module.")
        gene, module = min(proper, key=lambda pair: (pair[0] != text, pair[1:] != selected[-1:]))
        return {"gene": gene, "selected": selected if selected[-1:] == (module,) else (module,)}

    def _cohort(self, cohort: Any) -> tuple[str, str]:
        known = list(self.sources.cohorts.studies) if self.sources.cohorts else []
        if cohort in known:
            return cohort
        by_test = [pair for pair in known if pair[1] == cohort]
        if not by_test:
            raise SettingError(f"cohort must be one of {known}, not {cohort!r}.")
        return min(by_test, key=lambda pair: pair[0] != self.values["cohort"][0])

    def _check(self, values: Values, changes: Values) -> None:
        study, modules = self.sources.study, self.results.scene.modules
        if changes.keys() & {"network", "correlation", "beta", "tau"}:
            if study is not None and study.reference.profiles is None:
                raise SettingError("A study of ready-made networks has no threshold to change.")
            hard = values["tau"] is not None
            try:
                Adjacency.of(values["network"], None if hard else values["beta"], values["tau"])
            except InputError as error:
                raise SettingError(str(error)) from None
        # While the scene is about to change, so may the modules; the selection is trimmed then.
        if modules is not None and self.results.scene_holds_for(values):
            for name in changes.get("selected", ()):
                if name not in modules:
                    more = ", …" if len(modules) > _MOST_NAMES_LISTED else ""
                    known = ", ".join(modules[:_MOST_NAMES_LISTED]) + more
                    raise SettingError(f"There is no module {name!r}. The modules are: {known}.")


def _values_of(sources: Sources) -> dict[str, Any]:
    """The settings that the sources were computed with."""
    values: dict[str, Any] = {"detected": sources.tree}
    if sources.tree is not None:
        values |= {setting.name: sources.tree.settings[setting.name] for setting in CUT}
    if sources.cohorts is not None:
        values["cohort"] = next(iter(sources.cohorts.studies))
    if sources.study is not None:
        values["cutoffs"] = tuple(sources.study.cutoffs)
    for source in (sources.tree, sources.study):
        for name in ("network", "correlation", "beta", "tau"):
            if (value := getattr(source, name, None)) is not None:
                values[name] = value
    values["threshold"] = "hard" if "tau" in values else "soft"
    return values
