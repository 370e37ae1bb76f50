"""What a panel sees of the state. It notes what is read, so nothing declares its dependencies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from modpres_widgets.data.errors import InputError
from modpres_widgets.widgets.cache import Cache, Result, Values
from modpres_widgets.widgets.parameters import CUT
from modpres_widgets.widgets.settings import Setting

if TYPE_CHECKING:
    from modpres_widgets.detection.modules import ModuleTree
    from modpres_widgets.statistics.cohorts import Cohorts
    from modpres_widgets.statistics.preservation import Preservation

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Sources:
    """What the views were made from. Any part may be missing.

    With `tree`, the modules are its current cut. With `cohorts`, `study` is the first of them.
    `detect(network=, beta=, ...)` builds a tree afresh from the reference.
    """

    study: Preservation | None = None
    cohorts: Cohorts | None = None
    tree: ModuleTree | None = None
    detect: Callable[..., ModuleTree] | None = None
    traits: Any = None
    gene_sets: Any = None
    gene_set_ids: str | None = None


@dataclass(frozen=True, eq=False)
class Action:
    """Long work behind a button, with progress and cancel.

    `run(context)` gives the result, which `context.result(action)` returns for as long as the
    settings that `run` read stay the same. Its own `settings`, shown beside the button, do not
    count. With `sets`, the result becomes the value of that setting instead.
    """

    name: str
    label: str
    run: Callable[[Context], Any]
    _: KW_ONLY
    settings: tuple[Setting, ...] = ()
    help: str = ""
    sets: str | None = None

    @property
    def runs(self) -> str:
        """The name under which the state keeps the finished runs, latest first."""
        return f"runs of {self.name}"

    def describe(self) -> dict[str, Any]:
        return {"kind": "action", "name": self.name, "label": self.label, "help": self.help}


def unpacked(controls: Iterable[Setting | Action]) -> Iterator[Setting | Action]:
    """The controls, each action after its own settings."""
    for control in controls:
        if isinstance(control, Action):
            yield from control.settings
        yield control


@dataclass(eq=False)
class Context:
    """One unchanging set of values, and everything that follows from it."""

    sources: Sources
    values: Values
    cache: Cache
    reads: dict[str, Any] = field(default_factory=dict)
    #: What `later` has put off; None where nothing may be.
    put_off: list[Any] | None = None

    def __getitem__(self, setting: str | Setting) -> Any:
        name = setting if isinstance(setting, str) else setting.name
        self.reads[name] = self.values[name]
        return self.values[name]

    @property
    def module(self) -> str | None:
        """The module that was selected last."""
        return next(reversed(self["selected"]), None)

    @property
    def study(self) -> Preservation:
        """The study at the current settings, cutoffs included."""
        return self.remember(_with_cutoffs)

    @property
    def scored(self) -> Preservation:
        """The study at the current β and any cutoffs: moving them will not redraw its reader."""
        return self.remember(_scored)

    @property
    def unscored(self) -> Preservation:
        """The study at any β and cutoffs, for what depends on neither."""
        return self.remember(_unscored)

    @property
    def cohorts(self) -> Cohorts:
        """All the cohorts at the current settings."""
        return self.remember(_cohorts)

    @property
    def tree(self) -> ModuleTree:
        """The tree at the current cut."""
        return self.remember(_cut)

    @property
    def adjacency(self) -> dict[str, Any]:
        """`network=` with `beta=` or `tau=`, as keywords."""
        strength = "beta" if self["tau"] is None else "tau"
        return {"network": self["network"], strength: self[strength]}

    def analysis(self, build: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """`build(self.scored, *arguments, **options)`, remembered."""
        return self.recall(
            build, (arguments, options), lambda inner: build(inner.scored, *arguments, **options)
        ).value

    def remember(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(context, *arguments)`, computed again only when a setting that it read changes.

        Pass a function that lasts (no lambda), and arguments that compare with `==`.
        """
        return self.recall(function, arguments, lambda inner: function(inner, *arguments)).value

    def later(self, function: Callable[..., T], *arguments: Any) -> T | None:
        """As `remember`, but None if a page would wait for it; the panel is then drawn again."""
        if self.put_off is None or self.cache.find(function, arguments, self.values):
            return self.remember(function, *arguments)
        self.put_off.append(function)
        return None

    def result(self, action: Action) -> Any:
        """The result of the action for these settings, or None if it has not run with them."""
        for run in self[action.runs]:
            if run.holds_for({name: self[name] for name in run.reads}):
                return run.value
        return None

    def recall(
        self, function: Any, arguments: tuple[Any, ...], compute: Callable[[Context], Any]
    ) -> Result:
        result = self.cache.find(function, arguments, self.values)
        if result is None:
            inner = replace(self, reads=_Reads(self.reads))
            before = len(self.put_off or ())
            result = Result(compute(inner), dict(inner.reads), arguments)
            if len(self.put_off or ()) == before:
                self.cache.add(function, result)
        for name in result.reads:
            self[name]
        return result


class _Reads(dict[str, Any]):
    """Passes each read outwards at once, so that work under way is known to be out of date."""

    def __init__(self, outer: dict[str, Any]) -> None:
        self._outer = outer

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._outer[name] = value


def _changed(source: Any, settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if getattr(source, name) != value}


def _cut(context: Context) -> ModuleTree:
    tree = context["detected"]
    cut = {setting.name: context[setting] for setting in CUT}
    return tree if cut.items() <= tree.settings.items() else tree.recut(**cut)


def _unscored(context: Context) -> Preservation:
    sources = context.sources
    study = sources.cohorts.studies[context["cohort"]] if sources.cohorts else sources.study
    if study is None:
        raise InputError("This view needs a study: pass it a Preservation or an Explorer.")
    if study.reference.profiles is None:
        return study
    changes = _changed(study, {name: context[name] for name in ("network", "correlation")})
    if sources.tree is not None and context.tree is not sources.tree:
        if context.tree.table.empty:
            raise InputError("That cut leaves no module. Lower the minimum size, or cut higher.")
        changes["labels"] = context.tree.labels
    return study.at(**changes) if changes else study


def _scored(context: Context) -> Preservation:
    study = context.unscored
    changes = {} if study.reference.profiles is None else _changed(study, context.adjacency)
    return study.at(**changes) if changes else study


def _with_cutoffs(context: Context) -> Preservation:
    study, cutoffs = context.scored, context["cutoffs"]
    return study if tuple(study.cutoffs) == cutoffs else study.at(cutoffs=cutoffs)


def _cohorts(context: Context) -> Cohorts:
    assert context.sources.cohorts is not None
    settings = {name: context[name] for name in ("correlation", "cutoffs")}
    return context.sources.cohorts.at(**context.adjacency, **settings)
