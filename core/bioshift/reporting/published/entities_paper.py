"""Table 3 of Lynam and Henry, and the p-values that they print beside ours from the same cells."""

from functools import cache

import pandas as pd

from bioshift.models.encoders import ENCODERS
from bioshift.reporting.blocks import Finding
from bioshift.scoring.results import About, CorpusFacts, Results
from bioshift.stats import significance
from bioshift.studies.design import Design

MODELS = (
    *("bert", "biobert", "pubmedbert", "bluebert-pubmed", "bioclinicalbert"),
    *("biodischargebert", "bluebert-mimic", "bertweet", "bioredditbert"),
)
TABLE_3 = {
    "scientific": {
        "BC5CDR": (0.9540, 0.9576, 0.9518, 0.9610, 0.9545, 0.9551, 0.9555, 0.2049, 0.9579),
        "BC7DCPI": (0.8255, 0.8274, 0.8300, 0.8293, 0.8256, 0.8260, 0.8254, 0.1349, 0.8233),
        "NCBI": (0.8790, 0.8693, 0.8835, 0.8765, 0.8727, 0.8670, 0.8470, 0.2081, 0.8727),
        "NLMChem": (0.9354, 0.8527, 0.9691, 0.9392, 0.8513, 0.8517, 0.9347, 0.1395, 0.8521),
    },
    "clinical": {
        "i2b2 2010": (0.8848, 0.8883, 0.8861, 0.8927, 0.8895, 0.8893, 0.8988, 0.1607, 0.8885),
        "n2c2 2018": (0.9142, 0.9176, 0.9224, 0.9141, 0.9178, 0.9196, 0.9183, 0.0290, 0.9180),
    },
    "social": {
        "BC7Med": (0.5844, 0.5894, 0.5865, 0.6151, 0.6096, 0.6078, 0.6732, 0.2957, 0.6151),
        "COMETA": (0.6111, 0.6108, 0.6092, 0.6127, 0.6077, 0.6074, 0.6065, 0.1359, 0.6122),
        "ADEMiner": (0.5353, 0.5289, 0.5085, 0.5193, 0.5113, 0.5192, 0.5269, 0.3104, 0.5509),
    },
}
REMARKS = (
    "These are published figures: means over five folds, scored on subwords, with folds "
    "that shuffle sentences. They cannot be set beside span F1, and without the folds' own scores "
    "the paper's t-tests cannot be recomputed.",
    "The authors' public code loads BERTweet with BERT's class, so it very probably started from "
    "random weights. Leave it out to see the other eight.",
)
PRINTED_FORMATS = {"Printed": "%.4f", "Recomputed": "%.4g"}
PRINTED_FINDING = Finding(
    "The paper's conclusions from Friedman's test hold, although its p-values differ from those "
    "of its own table. Its Wilcoxon p for social media is the value over all nine corpora: three "
    "corpora cannot give less than 0.25."
)
CORPORA = {name: CorpusFacts(domain) for domain, corpora in TABLE_3.items() for name in corpora}
ABOUT = About(
    "paper-entities",
    "Nine encoders for entities in Lynam and Henry",
    Design("crossval", "entities", tuple(CORPORA), MODELS, protocol="paper"),
    CORPORA,
    origin="published",
    citation="Lynam and Henry, Table 3",
    remarks=REMARKS,
    measure="subword F1",
)


@cache
def results() -> Results:
    cells = pd.DataFrame(
        {"model": model, "source": corpus, "target": corpus, "f1": f1, "own_f1": f1}
        for corpora in TABLE_3.values()
        for corpus, row in corpora.items()
        for model, f1 in zip(MODELS, row, strict=True)
    )
    cells = cells.assign(seed=0, fold=None, baseline=False, reason="", one_class="")
    return Results(ABOUT, cells.astype({"fold": "Int64"}))


def printed_and_recomputed() -> pd.DataFrame:
    """The figures in the paper's text, beside those that its own table gives."""
    table = results().cells.pivot(index="target", columns="model", values="f1")

    def own_models(domain: str) -> pd.DataFrame:
        models = [model for model in MODELS if ENCODERS[model].domain == domain]
        return table.loc[list(TABLE_3[domain]), models]

    def friedman(cells: pd.DataFrame) -> float:
        return significance.friedman(cells).p

    gap = table["bertweet"] - table["bioredditbert"]
    social, overall = (significance.wilcoxon(d).p for d in (gap[list(TABLE_3["social"])], gap))
    rows = [
        ("Friedman p, nine models", 0.0017, friedman(table)),
        ("Friedman p, without BERTweet", 0.4061, friedman(table.drop(columns="bertweet"))),
        ("Friedman p, scientific models and corpora", 0.1690, friedman(own_models("scientific"))),
        ("Friedman p, clinical models and corpora", 0.8948, friedman(own_models("clinical"))),
        ("Wilcoxon p, BERTweet against BioRedditBERT, social corpora", 0.0039, social),
        ("Wilcoxon p, BERTweet against BioRedditBERT, all corpora", float("nan"), overall),
        ("Mean F1 of PubMedBERT", 0.7914, table["pubmedbert"].mean()),
    ]
    return pd.DataFrame(rows, columns=["Quantity", "Printed", "Recomputed"])
