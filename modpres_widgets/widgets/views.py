"""The single views. Each shows, in a cell of its own, panels that the explorer also has."""

from modpres_widgets.widgets.panels.module_table import ModuleTablePanel
from modpres_widgets.widgets.view import View


class ModuleTable(View):
    """The modules with their verdicts: sort, filter, choose columns, and select.

    >>> import modpres_widgets as mp
    >>> table = mp.ModuleTable(mp.Preservation(*mp.datasets.leukemia()), beta=8)
    >>> table.study.beta
    8
    """

    panels = (ModuleTablePanel,)
