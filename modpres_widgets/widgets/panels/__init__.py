"""The explorer's tabs, in order: those about all modules, and those about the selected one."""

from modpres_widgets.widgets.panels.base import Panel

OVERVIEW: tuple[type[Panel], ...] = ()
DETAIL: tuple[type[Panel], ...] = ()
