"""What a selection means once the modules change."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from modpres_widgets.widgets.drawing import Scene

if TYPE_CHECKING:
    from modpres_widgets.detection.modules import ModuleTree


@dataclass(frozen=True, eq=False)
class Selection:
    """The names as they were chosen, and the cut in which they were."""

    names: tuple[str, ...] = ()
    gene: str = ""
    """The gene that was searched for, if that chose the last name."""
    tree: ModuleTree | None = None

    def made_in(self, scene: Scene) -> Selection:
        """Tied to this scene, unless it is tied to a cut already."""
        return self if self.tree else replace(self, names=self.names_in(scene), tree=scene.tree)

    def names_in(self, scene: Scene) -> tuple[str, ...]:
        """Its modules in this scene. A re-cut deals the colours anew, so they go by genes."""
        names = list(self.names)
        if names and self.tree and scene.tree and scene.tree is not self.tree:
            then, now = self.tree.labels, scene.tree.labels
            groups = [now[then == old] for old in names]
            if self.gene in groups[-1]:
                groups[-1] = groups[-1][[self.gene]]
            names = [name for group in groups for name in group.mode()[:1]]
        return tuple(name for name in dict.fromkeys(names) if name in (scene.modules or ()))
