"""Do the gene modules found in one data set hold in another?

>>> import modpres_widgets as mp
>>> study = mp.Preservation(*mp.datasets.leukemia())
>>> verdicts = study.summary["verdict"]
"""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each loads on first use, so that computing never
# imports Altair or the widgets.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
