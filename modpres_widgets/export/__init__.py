"""Taking results away: tables, gene lists, edge lists and a methods paragraph."""

from .genes import edge_list, write_edges, write_genes
from .methods import methods
from .tables import write_table, write_workbook

__all__ = ["edge_list", "methods", "write_edges", "write_genes", "write_table", "write_workbook"]
