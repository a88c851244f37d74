"""The launch form's fields. Each keeps its value while the user visits other pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import streamlit as st

from bioshift.corpora.library import Entry
from bioshift.models import encoders, specs
from bioshift.models.names import ModelName
from bioshift.studies import adapted
from bioshift.studies.design import CHOICES, LEAST, MOST, Design
from bioshift.studies.kinds import KINDS
from bioshift.studies.kinds.curve import SIZES
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task
from bioshift.tasks.entities import ENTITIES
from bioshift.wording import listed
from bioshift.worker.machine import Machine

# Design's field: (label, help)
WORDS = {
    "seeds": ("Seeds", "Repeats every run with another seed, to show the spread."),
    "folds": ("Folds", "Documents of one group stay in one fold."),
    "max_train": ("Training examples", "At most this many from each source corpus."),
    "max_test": ("Scored examples", "About this many from each target, in whole documents."),
    "epochs": ("Epochs", "Left empty, cross-validation finds the number by early stopping."),
    "batch_size": ("Batch size", None),
    "protocol": (
        "Protocol",
        "How examples are made and scored. *paper* follows the paper, also where it misleads.",
    ),
    "recipe": (
        "Recipe",
        "*fast* changes the method to save time. *transfer* aims at scores on other corpora.",
    ),
    "score_on": (
        "Score on",
        "Choose *dev* while you try settings, so that test stays unseen. *all* scores whole "
        "corpora, in-corpus by cross-validation.",
    ),
    "rule": (
        "Candidate pairs",
        "*sentence*: any two mentions in a sentence. *gu* and *xu*: those authors' limits.",
    ),
}


def _kept(key: str) -> dict[str, Any]:
    return {"key": f"launch:{key}", "persist_state": "session"}


def corpora(entries: dict[str, Entry], default: Sequence[str], key: str) -> tuple[str, ...]:
    kept = _kept(f"corpora:{key}")
    st.session_state.setdefault(kept["key"], [name for name in default if name in entries])
    explanation = "Add your own on the Corpora page, which also describes these."
    chosen = st.multiselect("Corpora", list(entries), help=explanation, **kept)
    _families(entries, kept["key"])
    if any(entries[name].synthetic for name in chosen):
        st.caption("The samples are synthetic and model-labelled: they show how bioshift works.")
    return tuple(chosen)


def _families(entries: dict[str, Entry], key: str) -> None:
    """A button for each set of corpora that annotate the same thing."""
    families = defaultdict(list)
    for entry in entries.values():
        families[entry.family].append(entry.name)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Families that annotate the same thing:", width="content")
        for family, names in families.items():
            if family and len(names) > 1:
                choose = partial(st.session_state.update, {key: names})
                st.button(family, key=f"{key}:{family}", help=listed(names), on_click=choose)


def targets(entries: dict[str, Entry], sources: Sequence[str], key: str) -> tuple[str, ...]:
    chosen = st.multiselect(
        "Also score on",
        [name for name in entries if name not in sources],
        placeholder="No other corpus",
        help="These are scored whole, and never trained on.",
        **_kept(f"targets:{key}"),
    )
    return tuple(chosen)


def curve(
    entries: dict[str, Entry], default: Sequence[str], key: str
) -> tuple[tuple[str, ...], tuple[int, ...] | None]:
    """A source and a target, and the numbers of target documents unless they are the usual."""
    names = list(entries)
    with st.grid(2, min_column_width=200):
        ends = tuple(
            st.selectbox(end, names, names.index(usual), **_kept(f"{end}:{key}"))
            for end, usual in zip(("Source", "Target"), [*default, *names], strict=False)
        )
    sizes = st.multiselect(
        "Target documents",
        (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
        SIZES,
        help="None and all are always added. Sizes that the target cannot fill are left out.",
        **_kept("sizes"),
    )
    return ends, None if set(sizes) == set(SIZES) else tuple(sorted(sizes)) or (0,)


def models(task: str, default: Sequence[str], key: str) -> tuple[str, ...]:
    chosen = st.multiselect(
        "Models",
        [*adapted.names(), *specs.short_names(task)],
        default,
        accept_new_options=True,
        placeholder="Choose, or type a Hub id or a folder",
        help="Choose from the list, or type a Hugging Face Hub id or a folder on this machine. "
        "`bert-tiny+transfer` gives one model a recipe of its own. A baseline is always added.",
        **_kept(f"models:{key}"),
    )
    return tuple(name.strip() for name in chosen if name.strip())


def vectors(chosen: Sequence[str]) -> str | None:
    if not any(specs.of_name(ModelName.parse(model)).reads_vectors for model in chosen):
        return None
    typed = st.text_input(
        "Word vectors",
        placeholder=f"The embedding table of {encoders.DEFAULT_VECTORS}",
        help="For lstm-ca and cnn-a: an encoder's name, or the path of a word2vec file. "
        "The relations paper used BioWordVec.",
        **_kept("vectors"),
    )
    return typed.strip() or None


def settings(design: Design) -> Design:
    task, taken = TASKS[design.task], KINDS[design.kind].settings
    chosen: dict[str, Any] = {"vectors": vectors(design.models)}
    with st.grid(4, min_column_width=165):
        for name in ("protocol", "recipe", *{"score_on"}.intersection(taken)):
            chosen[name] = _option(name)
        if "folds" in taken or chosen.get("score_on") == "all":
            chosen["folds"] = _number("folds")
        chosen["seeds"] = _number("seeds")
        chosen["max_train"] = _number("max_train", "All", step=1000)
        chosen["max_test"] = _number("max_test", "All", step=1000)
        chosen["epochs"] = _number("epochs", "By model")
        chosen["batch_size"] = _number("batch_size", "By model")
        chosen["lr"] = st.number_input(
            "Learning rate",
            value=None,
            step=1e-5,
            format="%g",
            placeholder="By model",
            **_kept("lr"),
        )
        if task.has_rules:
            chosen["rule"] = _option("rule", index=None, placeholder="The protocol's rule")
        if task.relates_mentions:
            chosen["entities"] = _entity_model()
        chosen["metric"] = _metric(task, bool(chosen.get("entities")))
    label = "Keep test documents that a model trained on (the official test set)"
    chosen["keep_overlap"] = st.checkbox(label, **_kept("keep_overlap"))
    if "pooled" in taken and len(design.corpora) > 1:
        label = "Also train on all corpora but the target (leave-one-corpus-out)"
        chosen["pooled"] = st.checkbox(label, **_kept("pooled"))
    return replace(design, **chosen)


def _entity_model() -> str | None:
    return st.selectbox(
        "Entity model",
        [*adapted.names(), *specs.short_names(ENTITIES.name)],
        index=None,
        accept_new_options=True,
        placeholder="Gold entities only",
        help="Also scores from raw text, with this model trained on the same source.",
        **_kept("entities"),
    )


def _metric(task: Task, has_entities: bool) -> str:
    names = {k: m.name for k, m in task.scorer.metrics_for(has_entities).items() if m.name}
    return st.selectbox(
        "Leading metric",
        list(names),
        format_func=names.__getitem__,
        help="It leads the matrix, findings and tests. Another trains nothing again.",
        **_kept(f"metric:{task.name}"),
    )


def _option(name: str, **options: Any) -> str | None:
    label, explanation = WORDS[name]
    return st.selectbox(label, list(CHOICES[name]), help=explanation, **options, **_kept(name))


def _number(name: str, placeholder: str | None = None, step: int = 1) -> int | None:
    label, explanation = WORDS[name]
    return st.number_input(
        label,
        LEAST[name],
        MOST.get(name),
        getattr(Design, name),
        step,
        help=explanation,
        placeholder=placeholder,
        **_kept(name),
    )


def machine(key: str) -> Machine:
    has_dask = find_spec("distributed") is not None
    with st.grid(4, min_column_width=150):
        device = st.selectbox("Device", ["auto", "cpu", "cuda", "mps"], **_kept(f"device:{key}"))
        threads = st.number_input(
            "Threads", 1, value=None, placeholder="All cores", **_kept(f"threads:{key}")
        )
        cluster = st.text_input(
            "Cluster",
            placeholder="None" if has_dask else "Needs the cluster extra",
            disabled=not has_dask,
            help="`local:4` starts four workers here. `tcp://host:8786` uses a running Dask "
            "scheduler, whose workers then read your corpora.",
            **_kept(f"cluster:{key}"),
        )
        gpus = st.number_input(
            "GPUs", 1, value=None, placeholder="At most one", **_kept(f"gpus:{key}")
        )
    return Machine(device, threads, cluster.strip() or None, gpus)
