"""Whatever a user's text holds, it stays text in tables, figures and pages."""

import csv
import html
import io

import lxml.html
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bioshift.dashboard.text import Highlight, marked_up, plain
from bioshift.reporting import tables
from bioshift.reporting.figures.theme import PALETTE, corpus_colours, label

AWKWARD = st.text("ab <>&\"'*_`[]()!#$%{}\\/|~=-1.", min_size=1, max_size=30)


def test_csv_defuses_formulas_and_keeps_numbers_exact():
    table = pd.DataFrame(
        {"=name": pd.Categorical(["=1+1", " @A1", "β-blocker"]), "drop": [-1 / 3, None, 2.0]},
        index=pd.Index(["+x", "-y", "z"], name="corpus"),
    )
    assert list(csv.reader(io.StringIO(tables.to_csv(table).decode("utf-8-sig")))) == [
        ["corpus", "'=name", "drop"],
        ["'+x", "'=1+1", repr(-1 / 3)],
        ["'-y", "' @A1", ""],
        ["z", "β-blocker", "2.0"],
    ]


def test_csv_keeps_counts_whole_beside_a_missing_one():
    table = pd.DataFrame({"model": ["a", "b"], "runs": pd.array([3, None], dtype="Int64")})
    assert tables.to_csv(table).decode("utf-8-sig").split() == ["model,runs", "a,3", "b,"]


def test_latex_is_booktabs_with_text_escaped():
    table = pd.DataFrame(
        {"model": [r"\input{a_b}", "[x] & 5%"], "F1 ± sd": [-71.26, None], "p": [0.0123, 0.5]}
    )
    assert tables.to_latex(table, {"p": "%.3f"}).splitlines()[1:] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"model & F1 $\pm$ sd & p \\",
        r"\midrule",
        r"\textbackslash{}input\{a\_b\} & $-$71.3 & 0.012 \\",
        r"{[}x] \& 5\% & -- & 0.500 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@given(AWKWARD.filter(str.strip))
def test_escaped_markdown_renders_as_the_same_words(text):
    paragraph = lxml.html.fromstring(MarkdownIt("js-default").render(plain(text)))
    assert (paragraph.tag, len(paragraph)) == ("p", 0)
    assert paragraph.text == " ".join(text.split())


@given(AWKWARD)
def test_a_plotly_label_holds_no_markup(text):
    assert html.unescape(label(text)) == text
    assert not any(markup in label(text) for markup in ("<", "%{", "$"))


@given(AWKWARD, st.data())
def test_highlights_cover_exactly_their_spans_however_they_overlap(text, data):
    edge = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(edge, edge).map(sorted), max_size=5))
    highlights = [Highlight(*span, "<i>", f"c{n}") for n, span in enumerate(spans)]
    page = lxml.html.fromstring(marked_up(text, highlights))

    tags = page.findall(".//small")
    assert [tag.text for tag in tags] == ["<i>"] * sum(start < end for start, end in spans)
    for tag in tags:
        tag.drop_tree()
    assert page.text_content() == text
    for n, (start, end) in enumerate(spans):
        pieces = page.findall(f".//mark[@style='--colour:c{n}']")
        assert "".join(piece.text_content() for piece in pieces) == text[start:end]


@given(st.sets(AWKWARD, max_size=len(PALETTE) - 1))
def test_corpora_get_distinct_colours_and_known_ones_keep_theirs(names):
    colours = corpus_colours([*names, "chia"])
    assert len(set(colours.values())) == len(names) + 1
    assert colours["chia"] == corpus_colours(["chia"])["chia"]
