"""The settings that every view of a study shares."""

from math import inf

from modpres_widgets.network.adjacency import MAX_BETA, NETWORKS
from modpres_widgets.widgets.settings import Choice, Interval, Names, Search, Setting, Slider

NETWORK = Choice(
    "network",
    "Network",
    "unsigned",
    options={kind: kind for kind in NETWORKS},
    help="Unsigned links genes that are correlated either way; the signed kinds, only positively.",
)
CORRELATION = Choice(
    "correlation",
    "Correlation",
    "pearson",
    options={"pearson": "Pearson", "spearman": "Spearman", "bicor": "bicor"},
    help="Spearman and bicor (biweight midcorrelation) resist outlying samples.",
)
THRESHOLD = Choice(
    "threshold",
    "Threshold",
    "soft",
    options={"soft": "soft", "hard": "hard"},
    help="Soft raises correlations to the power β. Hard links the pairs that reach τ.",
)
BETA = Slider(
    "beta",
    "β",
    6,
    low=1,
    high=30,
    step=1,
    limits=(0, MAX_BETA),
    help="The soft-threshold power. It re-scores the modules and leaves their genes as they are.",
)
TAU = Slider(
    "tau",
    "τ",
    None,
    low=0.05,
    high=0.95,
    step=0.05,
    limits=(0, 1),
    automatic=0.5,
    help="The hard threshold. It re-scores the modules and leaves their genes as they are.",
)
CUTOFFS = Interval(
    "cutoffs",
    "Z cutoffs",
    (2, 10),
    low=0,
    high=30,
    step=0.5,
    limits=(-inf, inf),
    help="Zsummary below the first is no evidence of preservation; above the second, strong.",
)
COHORT = Choice("cohort", "Comparison", None, help="The reference and the test set on screen.")
SELECTED = Names("selected", "Selected modules", ())
GENE = Search("gene", "Find a gene", "")

CUT_HEIGHT = Slider(
    "cut_height",
    "Cut height",
    None,
    low=0.5,
    high=1,
    step=0.001,
    limits=(0, 1),
    automatic=0.99,
    help="Branches that join above this height are never one module.",
)
DEEP_SPLIT = Slider(
    "deep_split",
    "Split level",
    2,
    low=0,
    high=4,
    step=1,
    whole=True,
    help="Higher levels give more and smaller modules.",
)
MIN_SIZE = Slider(
    "min_size",
    "Minimum size",
    30,
    low=5,
    high=200,
    step=5,
    limits=(2, inf),
    whole=True,
    help="The fewest genes that make a module.",
)
MERGE_HEIGHT = Slider(
    "merge_height",
    "Merge height",
    0.25,
    low=0,
    high=0.8,
    step=0.01,
    limits=(0, 1),
    help="Modules merge where 1 − the correlation of their eigengenes is below this.",
)
DETECTED = Setting("detected", "The tree that is being cut", None)

SCORING = (NETWORK, CORRELATION, THRESHOLD, BETA, TAU)
CUT = (CUT_HEIGHT, DEEP_SPLIT, MIN_SIZE, MERGE_HEIGHT)
SHARED = (*SCORING, CUTOFFS, COHORT, SELECTED, GENE, *CUT)
