"""What a model found in the text: a sentence, the text with its marks, then the scores."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from bioshift.corpora.draft import UNTYPED_RELATION
from bioshift.dashboard.show import show_table
from bioshift.dashboard.text import Highlight, finding, marked_up, plain
from bioshift.reporting.figures.theme import PALETTE
from bioshift.tasks.relations.matching import NONE
from bioshift.wording import counted

Row = dict[str, Any]
VERDICTS = {0: "not related", NONE: "not related", 1: "related"}
NAMED = 3  # relations in the leading sentence


def show_answer(text: str, reply: dict[str, Any], types: list[str], pairs_wanted: str) -> None:
    """`types` fixes the colours. `pairs_wanted` says which mentions the model can pair."""
    mentions, pairs = reply["mentions"], reply["pairs"]
    if pairs is None:
        _say_mentions(mentions, types)
    else:
        _say_relations(pairs, reply["relations"], pairs_wanted)
    fixed = types if len(types) <= len(PALETTE) else []  # else two in view could share a colour
    order = list(dict.fromkeys([*fixed, *(mention["type"] for mention in mentions)]))
    highlights = [
        Highlight(m["start"], m["end"], _label(m), PALETTE[order.index(m["type"]) % len(PALETTE)])
        for m in mentions
    ]
    with st.container(border=True):
        st.html(marked_up(text, highlights))
    for note in reply["notes"]:
        st.caption(plain(note))
    if pairs:
        _pair_table(pairs)
    elif pairs is None and mentions:
        table = pd.DataFrame(mentions)[["text", "type", "score", "start", "end"]].dropna(axis=1)
        _scored_table(
            table.rename(columns={"text": "mention"}),
            "mentions",
            "The lowest probability that the model gives to the tag of any of its words.",
        )


def _label(mention: Row) -> str:
    return mention["type"] + ("" if math.isnan(mention["score"]) else f" {mention['score']:.2f}")


def _say_mentions(mentions: list[Row], types: list[str]) -> None:
    if not mentions:
        finding("The model finds no mention in this text.", f"It looks for {', '.join(types)}.")
        return
    tally = pd.Series([mention["type"] for mention in mentions]).value_counts()
    by_type = ", ".join(f"{number} {name}" for name, number in tally.items())
    finding(f"The model finds {counted(len(mentions), 'mention')}: {by_type}.")


def _say_relations(pairs: list[Row], related: list[Row], pairs_wanted: str) -> None:
    if not pairs:
        finding("There is no pair to score.", pairs_wanted)
        return
    names = list(dict.fromkeys(map(_relation_name, sorted(related, key=lambda p: -p["score"]))))
    more = f"; and {len(names) - NAMED} more" if len(names) > NAMED else ""
    finding(
        f"The model relates {len(related)} of {counted(len(pairs), 'pair')}"
        + (f": {'; '.join(names[:NAMED])}{more}." if related else ".")
    )


def _relation_name(pair: Row) -> str:
    kind = "" if pair["label"] == UNTYPED_RELATION else f" ({pair['label']})"
    return f"{pair['head_text']} with {pair['tail_text']}{kind}"


def _pair_table(pairs: list[Row]) -> None:
    found = pd.DataFrame(pairs).sort_values("score", ascending=False, kind="stable")
    table = {
        "first mention": found.head_text,
        "second mention": found.tail_text,
        "verdict": found.predicted.astype(object).replace(VERDICTS),
        "score": found.score,
        "start offsets": found.head_start.astype(str) + ", " + found.tail_start.astype(str),
    }
    if "evidence" in found:
        table["evidence"] = found.evidence
    _scored_table(pd.DataFrame(table), "pairs", "The model's probability that the two are related.")


def _scored_table(table: pd.DataFrame, name: str, meaning: str) -> None:
    bar = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1, help=meaning)
    show_table(table, name, formats={"score": "%.2f"}, column_config={"score": bar})
