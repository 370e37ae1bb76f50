"""A panel: settings in, blocks out. The same panel serves the explorer and its single view."""

from collections.abc import Sequence
from typing import Any, ClassVar

from modpres_widgets.widgets.blocks import Block, Column, GeneList, Row, Table, Text
from modpres_widgets.widgets.context import Action, Context, Sources, unpacked
from modpres_widgets.widgets.settings import Choice, Setting, Slider, Toggle

__all__ = [
    "Action",
    "Block",
    "Choice",
    "Column",
    "Context",
    "GeneList",
    "Panel",
    "Row",
    "Setting",
    "Slider",
    "Sources",
    "Table",
    "Text",
    "Toggle",
]


class Panel:
    """Subclass this, set `key` and `title`, and write `render`.

    A panel is computed only while it is on screen, off the main thread, and again only when
    something that it read from the context has changed.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    #: The tooltip of its tab: the question that it answers.
    help: ClassVar[str] = ""
    #: Its own settings and buttons. Each setting becomes a trait, so names are unique to a panel.
    settings: ClassVar[tuple[Setting | Action, ...]] = ()
    #: The shared settings that its single view shows as controls, where the study has them.
    shares: ClassVar[tuple[str, ...]] = ("beta", "tau")
    #: The computation that its single view can be made from, kept as `given`.
    accepts: ClassVar[type | None] = None
    #: Whether it is about `context.module`. If so, it is rendered only when there is one.
    needs_module: ClassVar[bool] = False
    #: Whether the gene search brings its tab forward.
    lists_genes: ClassVar[bool] = False

    def __init__(self, given: Any = None) -> None:
        self.given = given

    def applies_to(self, sources: Sources) -> bool:
        """Whether there is anything to show. If not, the explorer has no tab for it."""
        return sources.study is not None or self.given is not None

    def initial_values(self) -> dict[str, Any]:
        """The settings that `given` was computed with, which its view starts from."""
        return {}

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        """The controls above the blocks. Override it to hide one, or to fit one to the data."""
        return [control for control in unpacked(self.settings) if type(control) is not Setting]

    def render(self, context: Context) -> Sequence[Block]:
        """The blocks, from top to bottom. An InputError is shown as a message in their place."""
        raise NotImplementedError
