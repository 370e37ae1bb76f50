"""The link between the state and one page: the browser writes requests, Python writes frames."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any

import anywidget
import traitlets

from modpres_widgets.data.errors import InputError
from modpres_widgets.widgets.cache import Values
from modpres_widgets.widgets.encoding import Slots, to_json
from modpres_widgets.widgets.frame import Region, frame_slots
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.state import State

STATIC = Path(__file__).parent / "static"

# A quick result goes back with the answer to its request; for a slow one the page polls.
_WAIT_SECONDS = 0.2


class Computed(traitlets.TraitType):
    """A trait that is read from the state. The views hold no copy of it."""

    def __init__(self, read: Callable[[Any], Any], *, help: str = "") -> None:
        super().__init__(allow_none=True, help=help)
        self.read = read

    def get(self, obj: Any, cls: Any = None) -> Any:
        obj.state.collect()
        obj.state.results.finish()
        return self.read(obj)

    def set(self, obj: Any, value: Any) -> None:
        raise traitlets.TraitError(f"{self.name} is a result, and cannot be set.")


class Status(Computed):
    """As `Computed`, without waiting for work under way."""

    def get(self, obj: Any, cls: Any = None) -> Any:
        return self.read(obj)


class Shared(Status):
    """A trait that is a setting in the state. Setting it from Python waits for the result."""

    def __init__(self, setting: str) -> None:
        super().__init__(
            lambda view: view.state.settings[setting].export(view.state.values[setting])
        )
        self.setting = setting

    def set(self, obj: Any, value: Any) -> None:
        obj.state.change({self.setting: value})
        obj.state.finish()


class Widget(anywidget.AnyWidget):
    """Regions of panels over a state."""

    # As traits of the class, so that anywidget does not watch the files with a thread.
    _esm = traitlets.Unicode().tag(sync=True)
    _bundle = traitlets.Unicode().tag(sync=True)
    _css = traitlets.Unicode().tag(sync=True)
    _request = traitlets.Dict().tag(sync=True, echo_update=False)
    # ipywidgets 7 would use this in place of the mime bundle, and so lose the fallback.
    _ipython_display_ = None

    busy = Status(lambda view: view.state.results.busy, help="Whether what is shown is stale.")

    def __init__(self, state: State, regions: Sequence[Region], **options: Any) -> None:
        self.state = state
        self.regions = regions
        self._sending = RLock()
        self._slots: Slots = {}
        self._answered: dict[str, int] = {}
        self._observed: dict[str, Any] = {}
        files = {"_esm": "loader.js", "_bundle": "widget.js", "_css": "widget.css"}
        bundle = {trait: (STATIC / name).read_text("utf-8") for trait, name in files.items()}
        # First, so that the browser loads the bundle while the panels are computed.
        super().__init__(**bundle, **options)
        state.attach(self)
        try:
            state.results.finish()
            if state.results.failure is not None:
                raise state.results.failure
        except BaseException:
            self.close()
            raise
        self._observed = {name: trait.read(self) for name, trait in self._followed_traits.items()}
        state.publish()

    def visible_panels(self, values: Values) -> list[Panel]:
        return [panel for region in self.regions if (panel := region.showing(values))]

    def get_state(self, key: str | Iterable[str] | None = None, drop_defaults: bool = False) -> Any:
        """The slots count as state, so a reloaded page or a saved notebook gets all of them."""
        if key is None:
            return super().get_state(drop_defaults=drop_defaults) | self._slots
        keys = [key] if isinstance(key, str) else list(key)
        traits = [name for name in keys if name not in self._slots]
        slots = {name: self._slots[name] for name in keys if name in self._slots}
        return super().get_state(traits, drop_defaults) | slots

    def send_frame(self) -> None:
        with self._sending:
            changed = {
                name: text for name, text in self._frame().items() if self._slots.get(name) != text
            }
            if changed:
                self._slots = self._slots | changed
                self.send_state(changed)

    def notify_observers(self) -> None:
        # One at a time and afresh, since an observer may itself change the state.
        for name in self._observed:
            old, new = self._observed[name], self._followed_traits[name].read(self)
            if old is not new and old != new:
                self._observed[name] = new
                change = {"name": name, "old": old, "new": new, "owner": self, "type": "change"}
                self.notify_change(traitlets.Bunch(change))

    def close(self) -> None:
        """Remove the widget. With the last view of a study go its threads and caches."""
        state = getattr(self, "state", None)
        if state is not None and self in state.views:
            state.detach(self)
            self.unobserve_all()
            self._slots = {}
            self.layout.close()
        super().close()

    def menu(self) -> list[dict[str, Any]]:
        """What the export menu offers beside the figures."""
        raise NotImplementedError

    def export_for_page(self, key: str) -> Callable[[], tuple[str, bytes]]:
        """The work that makes a menu entry's file name and content."""
        raise NotImplementedError

    def _frame(self) -> Slots:
        with self.state.results.lock:
            slots = frame_slots(self.state, self.regions, self._answered)
            return slots | {"_menu": to_json(self.menu())}

    @cached_property
    def _followed_traits(self) -> dict[str, Computed]:
        return {name: trait for name, trait in self.traits().items() if isinstance(trait, Computed)}

    @traitlets.observe("_request")
    def _answer(self, change: Any) -> None:
        """A request repeats what is not yet answered, since Jupyter drops all but the latest."""
        state, page, items = self.state, change["new"]["page"], change["new"]["items"]
        state.results.has_page = True
        fresh = [one for one in items if one["id"] > self._answered.get(page, 0)]
        for item in fresh:
            try:
                self._carry_out(item, page)
            except InputError as error:
                state.message = str(error)
        state.collect()
        state.results.start(wait=_WAIT_SECONDS)
        self._answered = self._answered | {page: items[-1]["id"]}
        state.publish()

    def _carry_out(self, item: dict[str, Any], page: str) -> None:
        state = self.state
        if "set" in item:
            state.change(item["set"])
        elif "run" in item:
            state.start(state.actions[item["run"]])
        elif "cancel" in item:
            state.cancel(item["cancel"])
        elif "save" in item:

            def deliver(file: tuple[str, bytes]) -> None:
                self.send({"page": page, "file": file[0]}, [file[1]])

            work = self.export_for_page(item["save"])
            state.start_job(f"save {item['save']}", "Export", work, deliver)
