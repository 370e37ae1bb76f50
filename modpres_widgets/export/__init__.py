"""Taking results away: tables, gene lists, edge lists and a methods paragraph."""

from modpres_widgets.export.genes import edge_list, write_edges, write_genes
from modpres_widgets.export.methods import methods
from modpres_widgets.export.tables import write_table, write_workbook

__all__ = ["edge_list", "methods", "write_edges", "write_genes", "write_table", "write_workbook"]
