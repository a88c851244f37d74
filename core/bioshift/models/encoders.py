"""The pretrained encoders that have short names."""

import shutil
import subprocess
from functools import cache
from typing import NamedTuple


class Encoder(NamedTuple):
    title: str
    hub_id: str
    domain: str
    pretraining: str
    parent: str = ""  # the encoder whose pre-training this one continued
    layers: int = 12
    width: int = 768


BOOKS = "Wikipedia and BooksCorpus"
ENCODERS = {
    "bert": Encoder("BERT", "google-bert/bert-base-uncased", "general", BOOKS),
    "biobert": Encoder(
        "BioBERT", "dmis-lab/biobert-v1.1", "scientific", "PubMed abstracts", "bert-cased"
    ),
    "pubmedbert": Encoder(
        "PubMedBERT",
        "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract",
        "scientific",
        "PubMed abstracts, from scratch",
    ),
    "bluebert-pubmed": Encoder(
        "BlueBERT (PubMed)",
        "bionlp/bluebert_pubmed_uncased_L-12_H-768_A-12",
        "scientific",
        "PubMed abstracts",
        "bert",
    ),
    "bluebert-mimic": Encoder(
        "BlueBERT (PubMed + MIMIC)",
        "bionlp/bluebert_pubmed_mimic_uncased_L-12_H-768_A-12",
        "clinical",
        "PubMed abstracts and MIMIC-III notes",
        "bert",
    ),
    "bioclinicalbert": Encoder(
        "BioClinicalBERT",
        "emilyalsentzer/Bio_ClinicalBERT",
        "clinical",
        "MIMIC-III notes",
        "biobert",
    ),
    "biodischargebert": Encoder(
        "BioDischargeSummaryBERT",
        "emilyalsentzer/Bio_Discharge_Summary_BERT",
        "clinical",
        "MIMIC-III discharge summaries",
        "biobert",
    ),
    "bertweet": Encoder("BERTweet", "vinai/bertweet-base", "social", "Tweets, from scratch"),
    "bioredditbert": Encoder(
        "BioRedditBERT",
        "cambridgeltl/BioRedditBERT-uncased",
        "social",
        "Health threads on Reddit",
        "biobert",
    ),
    "bert-cased": Encoder("BERT (cased)", "google-bert/bert-base-cased", "general", BOOKS),
    "bert-tiny": Encoder(
        "BERT-tiny", "google/bert_uncased_L-2_H-128_A-2", "general", BOOKS, layers=2, width=128
    ),
    "minilm": Encoder(
        "MiniLM",
        "sentence-transformers/all-MiniLM-L6-v2",
        "general",
        "Distilled, then tuned on sentence pairs",
        layers=6,
        width=384,
    ),
    "distilbert": Encoder(
        "DistilBERT",
        "distilbert/distilbert-base-uncased",
        "general",
        f"{BOOKS}, distilled",
        layers=6,
    ),
    "roberta": Encoder(
        "RoBERTa", "FacebookAI/roberta-base", "general", f"{BOOKS}, news and web text"
    ),
}
DEFAULT_VECTORS = "minilm"


SHORT_NAMES = {
    alias.casefold(): name
    for name, encoder in ENCODERS.items()
    for alias in (name, encoder.title, encoder.hub_id, encoder.hub_id.partition("/")[2])
}


@cache
def has_gpu() -> bool:
    """Asks the driver and not torch, which the dashboard never imports."""
    tool = shutil.which("nvidia-smi")
    return bool(tool and b"GPU" in subprocess.run([tool, "-L"], capture_output=True).stdout)


def default_encoder() -> str:
    return "biobert" if has_gpu() else "bert-tiny"
