"""The pretrained encoders that have short names."""

import shutil
import subprocess
from functools import cache
from typing import NamedTuple


class Encoder(NamedTuple):
    title: str
    hub_id: str
    domain: str  # of the text that it was pretrained on
    parent: str = ""  # the encoder whose pre-training this one continued
    layers: int = 12
    width: int = 768


ENCODERS = {
    "bert": Encoder("BERT", "google-bert/bert-base-uncased", "general"),
    "biobert": Encoder("BioBERT", "dmis-lab/biobert-v1.1", "scientific", "bert-cased"),
    "pubmedbert": Encoder(
        "PubMedBERT", "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract", "scientific"
    ),
    "bluebert-pubmed": Encoder(
        "BlueBERT (PubMed)", "bionlp/bluebert_pubmed_uncased_L-12_H-768_A-12", "scientific", "bert"
    ),
    "bluebert-mimic": Encoder(
        "BlueBERT (PubMed + MIMIC)",
        "bionlp/bluebert_pubmed_mimic_uncased_L-12_H-768_A-12",
        "clinical",
        "bert",
    ),
    "bioclinicalbert": Encoder(
        "BioClinicalBERT", "emilyalsentzer/Bio_ClinicalBERT", "clinical", "biobert"
    ),
    "biodischargebert": Encoder(
        "BioDischargeSummaryBERT",
        "emilyalsentzer/Bio_Discharge_Summary_BERT",
        "clinical",
        "biobert",
    ),
    "bertweet": Encoder("BERTweet", "vinai/bertweet-base", "social"),
    "bioredditbert": Encoder(
        "BioRedditBERT", "cambridgeltl/BioRedditBERT-uncased", "social", "biobert"
    ),
    "bert-cased": Encoder("BERT (cased)", "google-bert/bert-base-cased", "general"),
    "bert-tiny": Encoder(
        "BERT-tiny", "google/bert_uncased_L-2_H-128_A-2", "general", layers=2, width=128
    ),
    "minilm": Encoder(
        "MiniLM", "sentence-transformers/all-MiniLM-L6-v2", "general", layers=6, width=384
    ),
    "distilbert": Encoder("DistilBERT", "distilbert/distilbert-base-uncased", "general", layers=6),
    "roberta": Encoder("RoBERTa", "FacebookAI/roberta-base", "general"),
}
DEFAULT_VECTORS = "minilm"


SHORT_NAMES = {
    alias.casefold(): name
    for name, encoder in ENCODERS.items()
    for alias in (name, encoder.title, encoder.hub_id, encoder.hub_id.partition("/")[2])
}


@cache
def has_gpu() -> bool:
    """Whether NVIDIA's driver lists a GPU. The dashboard cannot ask torch."""
    tool = shutil.which("nvidia-smi")
    return bool(tool and b"GPU" in subprocess.run([tool, "-L"], capture_output=True).stdout)


def default_encoder() -> str:
    return "biobert" if has_gpu() else "bert-tiny"
