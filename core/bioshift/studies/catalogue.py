"""The models that have short names, and the settings that suit each kind."""

import shutil
import subprocess
from functools import cache
from typing import Any, NamedTuple


class Architecture(NamedTuple):
    title: str
    tasks: tuple[str, ...]
    neural: bool = False


ARCHITECTURES = {
    "lstm-ca": Architecture("LSTM with cross-attention", ("relations",), neural=True),
    "cnn-a": Architecture("CNN with attention", ("relations",), neural=True),
    "linear": Architecture("Logistic regression on words", ("relations",)),
    "types-distance": Architecture("Types and distance alone", ("relations",)),
    "dictionary": Architecture("Dictionary of training mentions", ("entities",)),
    "encoder": Architecture("Pretrained encoder", ("relations", "entities"), neural=True),
}
BASELINES = {"relations": "types-distance", "entities": "dictionary"}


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
FAST_LAYERS = 4  # an encoder with fewer keeps most of what it learns in its embeddings
FAST_FROZEN_SHARE = 1 / 3  # of the layers; freezing half cost 1.5 to 4 points on entities
FAST_LR_FACTOR = 3  # fewer layers learn under the fast recipe, so each must move further


ROBERTA_FAMILY = ("roberta", "xlm-roberta", "camembert")


def is_bert_like(config: dict[str, Any]) -> bool:
    """Whether a checkpoint's config is of an encoder that bioshift implements, and can freeze."""
    return (
        config.get("model_type", "bert") in ("bert", "distilbert", *ROBERTA_FAMILY)
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class Settings(NamedTuple):
    epochs: int
    lr: float
    batch_size: int


def default_settings(architecture: str, task: str, protocol: str, width: int) -> Settings:
    """`width` is an encoder's hidden size: narrow encoders need, and bear, larger steps."""
    if architecture != "encoder":
        if protocol == "paper":
            return Settings(10, 1e-3, 32)
        return Settings(8, 2e-3, 32) if architecture == "cnn-a" else Settings(6, 1e-3, 32)
    if protocol == "paper":
        return Settings(10, 2e-5, 32) if task == "relations" else Settings(10, 1e-5, 16)
    epochs, lr = (5, 5e-4) if width <= 256 else (3, 1.5e-4) if width <= 512 else (3, 5e-5)
    return Settings(epochs, lr / 2, 32) if task == "relations" else Settings(epochs, lr, 16)


def names(task: str) -> list[str]:
    """The short names that a study of this task accepts."""
    own = [name for name, kind in ARCHITECTURES.items() if task in kind.tasks and name != "encoder"]
    return [*own, *ENCODERS]


@cache
def default_encoder() -> str:
    """Asks the driver and not torch, which the dashboard never imports."""
    tool = shutil.which("nvidia-smi")
    has_gpu = tool and b"GPU" in subprocess.run([tool, "-L"], capture_output=True).stdout
    return "biobert" if has_gpu else "bert-tiny"
