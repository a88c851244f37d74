"""The Python API: corpora and studies in, DataFrames and Plotly figures out."""

from bioshift.api.corpora import add_corpus, list_corpora, load_corpus, map_types
from bioshift.api.running import crossval, curve, run, transfer
from bioshift.api.study import Study, list_studies, open_study
from bioshift.errors import UserError

__all__ = [
    "Study",
    "UserError",
    "add_corpus",
    "crossval",
    "curve",
    "list_corpora",
    "list_studies",
    "load_corpus",
    "map_types",
    "open_study",
    "run",
    "transfer",
]
