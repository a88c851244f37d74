"""The health check: what would spoil a study, found before hours are spent on it."""

from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from bioshift.corpora import library, store
from bioshift.corpora.model import SPLITS, Corpus, CorpusInfo
from bioshift.corpora.statistics import entity_table
from bioshift.health import duplicates
from bioshift.studies import corrections
from bioshift.tasks import examples
from bioshift.tasks.entities import tagging
from bioshift.tasks.relations import RELATIONS, pairing, type_pairs
from bioshift.tasks.words import Words

LONG_SENTENCE = 128  # words
FEW_EXAMPLES = 20
LOPSIDED, MANY_LOST, MANY_UNTAGGABLE, MANY = 0.05, 0.1, 0.05, 0.01  # shares that earn a warning


class Check(NamedTuple):
    name: str
    warns: bool
    found: int  # how many of the things that it looks for
    finding: str
    details: pd.DataFrame  # ids and numbers, never the corpus's text


def health(info: CorpusInfo) -> list[Check]:
    return [*_own_checks(info.id), _shared(info)]


def verdict(info: CorpusInfo, checks: list[Check]) -> str:
    warnings = [check.name.lower() for check in checks if check.warns]
    if not warnings:
        return f"{info.title} passes all {len(checks)} checks."
    need = "needs" if len(warnings) == 1 else "need"
    tally = f"{len(warnings)} of {len(checks)} checks {need} a look"
    return f"In {info.title}, {tally}: {'; '.join(warnings)}."


@lru_cache(maxsize=16)
def _own_checks(corpus_id: str) -> list[Check]:
    corpus = library.load(corpus_id)
    words = Words.of([document.text for document in corpus.documents])
    checks = [_splits(corpus)]
    if corpus.info.schema.relation_types:
        pairs = examples.of_whole(RELATIONS, corrections.for_corpus(RELATIONS, corpus_id)).table
        checks += [_balance(corpus, pairs), _lost(corpus, pairs), _telling_types(corpus)]
    checks += [_rare_types(corpus), _untaggable(corpus, words), _long_sentences(corpus, words)]
    return [*checks, _repeats(corpus), _near_duplicates(corpus, words)]


def _share(count: int, total: int, noun: str) -> str:
    return f"{count:,} of {total:,} {noun} ({count / max(total, 1):.1%})"


def _splits(corpus: Corpus) -> Check:
    groups = [len({d.group for d in corpus.documents if d.split == split}) for split in SPLITS]
    sizes = [corpus.info.documents[split] for split in SPLITS]
    finding = "Train, dev and test have {:,}, {:,} and {:,} documents. ".format(*sizes)
    finding += store.snapshot(corpus.info.id).split_note
    if groups[-1] < 5:
        finding += " With under five groups in test, scores will be unreliable or impossible."
    if not corpus.info.has_documents:
        finding += " The files hold loose sentences, so one source text may span splits."
    table = pd.DataFrame({"Split": SPLITS, "Documents": sizes, "Groups": groups})
    return Check("Splits", groups[-1] < 5, sizes.count(0), finding, table)


def _balance(corpus: Corpus, pairs: pd.DataFrame) -> Check:
    split = pairs.document.map(lambda index: corpus.documents[index].split)
    gold = [pairs.gold[split == name] for name in SPLITS]
    table = pd.DataFrame(
        [
            (name, len(g), int(g.sum()), 100 * g.mean())
            for name, g in zip(SPLITS, gold, strict=True)
        ],
        columns=["Split", "Candidate pairs", "Related", "Related, %"],
    )
    related = int(pairs.gold.sum())
    finding = f"{_share(related, len(pairs), 'candidate pairs')} are related."
    lopsided = min(related, len(pairs) - related) < LOPSIDED * len(pairs)
    scarce = min(gold[-1].sum(), len(gold[-1]) - gold[-1].sum()) < FEW_EXAMPLES
    if lopsided:
        finding += " A model may learn to answer with one class."
    if scarce:
        finding += f" Test has under {FEW_EXAMPLES} pairs of one class, so intervals will be wide."
    return Check("Class balance", bool(lopsided or scarce), related, finding, table)


def _lost(corpus: Corpus, pairs: pd.DataFrame) -> Check:
    total, lost = pairing.coverage(corpus, pairs)
    finding = "Every annotated relation is a candidate pair."
    if lost:
        finding = (
            f"{_share(lost, total, 'relations')} are never candidates: their mentions share no "
            "sentence, or the schema does not pair their types. Other rules cross sentences."
        )
    return Check("Lost relations", lost > MANY_LOST * total, lost, finding, pd.DataFrame())


def _telling_types(corpus: Corpus) -> Check:
    found = type_pairs.of(corpus.info.id)
    finding = (
        f"{found.sentence} The types alone reach {100 * found.f1:.1f} positive-class F1, against "
        f"{100 * found.co_occurrence_f1:.1f} for calling every pair related."
    )
    if found.give_label_away:
        finding += " They give the label away. If they are roles or ids, merge them in the schema."
    is_picked = found.unlisted > MANY_LOST * found.pairs
    if is_picked:
        finding += " Scores on picked pairs may not hold for all the pairs in new text."
    return Check(
        "Types and labels",
        found.give_label_away or is_picked,
        found.discarded,
        finding,
        pd.DataFrame(),
    )


def _rare_types(corpus: Corpus) -> Check:
    table = entity_table(corpus.info.id)
    rare = table[table["Train"] + table["Dev"] < FEW_EXAMPLES]
    finding = f"Every type has at least {FEW_EXAMPLES} mentions to train on."
    if len(rare):
        finding = (
            f"{len(rare)} of {len(table)} types have under {FEW_EXAMPLES} mentions to train on. "
            "The schema can merge them or leave them out."
        )
    return Check("Rare types", len(rare) > 0, len(rare), finding, rare)


def _untaggable(corpus: Corpus, words: Words) -> Check:
    spans = tagging.gold_spans(corpus, words)
    lost = spans[~spans.expressible]
    finding = "One tag a word can express every mention."
    if len(lost):
        finding = (
            f"{_share(len(lost), len(spans), 'mentions')} are in fragments, overlap a longer one "
            "or end inside a word. Tags cannot express them, so entity scores count them as missed."
        )
    table = _located(corpus, lost).assign(Type=lost["type"].to_numpy())
    warns = len(lost) > MANY_UNTAGGABLE * len(spans)
    return Check("Mentions that tags miss", warns, len(lost), finding, table)


def _long_sentences(corpus: Corpus, words: Words) -> Check:
    sentences = tagging.sentences(corpus, words)
    sentences["size"] = sentences["stop"] - sentences["first"]
    long = sentences[sentences["size"] > LONG_SENTENCE].sort_values("size", ascending=False)
    finding = f"The longest sentence has {sentences['size'].max():,} words."
    if len(long):
        share = _share(len(long), len(sentences), "sentences")
        finding = f"{share} exceed {LONG_SENTENCE} words. {finding}"
    table = _located(corpus, long).assign(Words=long["size"].to_numpy())
    return Check("Long sentences", len(long) > MANY * len(sentences), len(long), finding, table)


def _located(corpus: Corpus, rows: pd.DataFrame) -> pd.DataFrame:
    names = [corpus.documents[index].id for index in rows.document]
    return pd.DataFrame(
        {"Document": names, "Start": rows.start.to_numpy(), "End": rows.end.to_numpy()}
    )


def _paired(corpus: Corpus, pairs: list[tuple[int, int]]) -> tuple[pd.DataFrame, int]:
    """The pairs' ids and splits, and how many of them span two splits."""
    both = [(corpus.documents[a], corpus.documents[b]) for a, b in pairs]
    rows = [(a.id, a.split, b.id, b.split) for a, b in both]
    table = pd.DataFrame(rows, columns=["Document", "Split", "Other document", "Its split"])
    return table, sum(a.split != b.split for a, b in both)


def _repeats(corpus: Corpus) -> Check:
    table, across = _paired(corpus, duplicates.repeats(corpus.info.id))
    finding = "No two documents share their text or PubMed id."
    if len(table):
        finding = (
            f"Documents that repeat another's text or PubMed id: {len(table):,}, of which "
            f"{across:,} lie in another split. A model is never scored on one that it trained on."
        )
    return Check("Repeated documents", across > 0, len(table), finding, table)


def _near_duplicates(corpus: Corpus, words: Words) -> Check:
    found = duplicates.near_duplicates(corpus.info.id, words)
    table, across = _paired(corpus, [(a, b) for a, b, _ in found])
    table["Shared, %"] = [100 * similarity for *_, similarity in found]
    wording = f"share {duplicates.NEAR:.0%} of their wording"
    finding = f"No two different documents {wording}."
    if found:
        finding = (
            f"Pairs of documents that {wording}: {len(found):,}, of which {across:,} span splits."
        )
    if across:
        finding += " Those are scored, and may flatter a model. Group them when you import."
    return Check("Near-duplicates", across > 0, len(found), finding, table)


def _shared(info: CorpusInfo) -> Check:
    table = duplicates.shared_with_others(info)
    if table.empty:
        return Check(
            "Overlap with other corpora",
            False,
            0,
            "No other imported corpus has one of its documents.",
            table,
        )
    most, total = int(table["Shared documents"][0]), sum(info.documents.values())
    finding = (
        f"{_share(most, total, 'documents')} are also in {table['Corpus'][0]}. A study drops from "
        "scoring those that a model trained on."
    )
    if most > total / 4:
        finding += " The two are no fair source and target."
    return Check("Overlap with other corpora", most > MANY * total, most, finding, table)
