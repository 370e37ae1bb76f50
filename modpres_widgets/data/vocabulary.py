"""What the name of a row or column says about its content."""

import re

MISSING = ["", "NA", "N/A", "NaN", "null", "None", "#N/A", "<NA>", "ND", "n.d.", "n.a.", "-", "."]
MISSING += ["--", "---", "?", "missing", "Filtered"]
MISSING_IN_LOWER_CASE = frozenset(map(str.lower, MISSING))
FAILED_FORMULAS = ("#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_GENE_WORDS = _set_of(
    "gene genes geneid genesymbol genename probe probes probeid probeset probesetid symbol protein "
    "proteins transcript feature entrez entrezid ensembl uniprot refseq locus orf"
)
_SAMPLE_WORDS = _set_of(
    "sample samples sampleid patient subject donor individual animal mice barcode"
)
_ID_WORDS = _GENE_WORDS | _SAMPLE_WORDS | {"id", "ids", "name", "names", "identifier", "accession"}
_MODULE_WORDS = _set_of(
    "module modules modulecolor modulecolors color colors colour colours cluster clusters label "
    "labels community geneset pathway attr"
)
_ANNOTATION_WORDS = (_ID_WORDS - _SAMPLE_WORDS - {"protein"}) | _set_of(
    "chr chrom chromosome start end stop position location strand length width cytoband "
    "cytogenetic tss biotype description module kme mean means average avg median stdev std "
    "variance deviation coefficient connectivity pvalue pval padj qvalue fdr logfc lfc fold "
    "foldchange basemean score rank peptides coverage taxid peptide"
)
_SUMMARY = (
    r"(grand |col|row)?(totals?|sums?|means?|average|median)|__[a-z_]+"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)"
)
_ANNOTATION_NAME = re.compile(
    rf"{_SUMMARY}|min|max|sd|se|lfcse|var|cv|p|q|stat|index|n"
    r"|pos|gc|(log#?)?fc|mw|aveexpr|counts?",
    re.IGNORECASE,
)
# Whole names only: age-1, Bmi1 and Max are genes.
_TRAIT_NAME = re.compile(
    rf"{_SUMMARY}|(?-i:RIN|PMI)|(?:(?:body|library|lib|sample|patient|subject|os)[ ._]?)?"
    r"(?:age|sex|gender|batch|weight|height|bmi|group|condition|treatment|dose|time|timepoint|day"
    r"|days|week|weeks|year|stage|grade|replicate|status|diagnosis|disease|genotype|strain|diet"
    r"|tissue|cohort|plate|lane|survival|outcome|response|class|label|size|id|patient|subject"
    r"|donor|sample|phenotype|purity)(?:[ ._(][a-z ._()/%]*)?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]")
_DIGITS = re.compile(r"[0-9]+")


def _words(name: object) -> set[str]:
    """The words of "LocusLinkID" or "gene_symbol", and all of them joined."""
    words = [word.lower() for word in _WORD.findall(name)] if isinstance(name, str) else []
    return {*words, "".join(words)}


def _has_word(name: object, words: frozenset[str]) -> bool:
    """Whether a heading has one of these words. With a number it is an id, such as "gene_12"."""
    return not words.isdisjoint(_words(name)) and not _DIGITS.search(str(name))


def names_genes(name: object) -> bool:
    return name == "ID_REF" or (_has_word(name, _GENE_WORDS) and not names_samples(name))


def names_samples(name: object) -> bool:
    return _has_word(name, _SAMPLE_WORDS) or str(name).lower() == "mouse"


def names_ids(name: object) -> bool:
    return _has_word(name, _ID_WORDS) or names_samples(name)


def names_modules(name: object) -> bool:
    return _has_word(name, _MODULE_WORDS)


def names_annotation(name: str) -> bool:
    """Whether this sounds like a property of genes, not like a sample."""
    return not _ANNOTATION_WORDS.isdisjoint(_words(name)) or bool(_ANNOTATION_NAME.fullmatch(name))


def names_trait(name: str) -> bool:
    """Whether this is a property of samples, or a total, and not a gene."""
    return bool(_TRAIT_NAME.fullmatch(name))


def names_summary(name: str) -> bool:
    return bool(re.fullmatch(_SUMMARY, name, re.IGNORECASE))


def shape_of(name: str) -> str:
    """A name without its numbers, so that "F2_14" and "F2_307" look alike."""
    return _DIGITS.sub("#", name)
