"""The report, the terminal and the dashboard draw one description, and compute only what shows."""

import io
from contextlib import redirect_stdout

import lxml.html
import pandas as pd
import plotly.graph_objects as go
import pytest
from stored_studies import add_corpus, finish, planned
from streamlit.testing.v1 import AppTest

from bioshift import workspace
from bioshift.dashboard.text import plain
from bioshift.reporting import overview, sections, terminal
from bioshift.reporting.blocks import Chart, Choice, Details, Finding, Table, flattened
from bioshift.reporting.report import report
from bioshift.reporting.study_index import open_results


def findings_in(html):
    paragraphs = lxml.html.fromstring(html).find_class("finding")
    return [Finding(p.text, p.findtext("small", "")) for p in paragraphs]


def on_terminal(blocks):
    with redirect_stdout(io.StringIO()) as output:
        terminal.show(blocks)
    return output.getvalue()


def page(name, **view):
    app = AppTest.from_file(workspace.checkout() / "pages" / f"{name}.py", default_timeout=60)
    app.query_params = view
    app.run()
    assert not app.exception and not app.error
    return app, findings_in(f"<div>{''.join(each.proto.body for each in app.get('html'))}</div>")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "name", "section"),
    [
        ({"task": "relations"}, "transfer", "matrix"),
        ({"task": "entities"}, "transfer", "matrix"),
        ({"kind": "crossval", "folds": 2}, "compare", "compare"),
        ({"kind": "curve", "sizes": (4,)}, "transfer", "curve"),
    ],
    ids=["relations", "entities", "crossval", "curve"],
)
def test_all_three_lead_with_the_same_findings(settings, name, section, monkeypatch):
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # needs the navigation
    add_corpus("a")
    add_corpus("b", domain="clinical")
    results = open_results(finish(planned("a", "b", models=["x", "y"], **settings)).id)
    html = lxml.html.fromstring(report(results, "none").decode())

    def leading(blocks, page_name, anchor):
        """Returns the whole text of each, once their first findings have been checked."""
        first = next(block for block in flattened(blocks) if isinstance(block, Finding))
        printed = on_terminal(blocks)
        assert printed.startswith("\n".join(first).strip())
        part = html.get_element_by_id(anchor)
        assert findings_in(lxml.html.tostring(part))[0] == first
        app, drawn = page(page_name, study=results.about.id)
        assert drawn[0] == first
        return printed, part.text_content(), [each.value for each in (*app.markdown, *app.caption)]

    leading(list(sections.SECTIONS[section].blocks(results)), name, section)
    printed, written, drawn = leading(list(overview.blocks(results)), "overview", "findings")
    cards = overview.answers(results)
    assert (len(cards) > 1) == (section == "matrix")
    for text in (text for card in cards[1:] for text in card.finding if text):
        assert text in printed and text in written and plain(text) in drawn


def spied():
    """Blocks of each lazy kind, and the list to which each adds its name when it is computed."""
    computed = []

    def rows(name):
        return lambda: computed.append(name) or pd.DataFrame({"name": [name]})

    def chart(name, **options):
        return Chart(name, lambda: computed.append(name) or go.Figure(), **options)

    blocks = [
        Table("open", rows("open")),
        Table("folded", rows("folded"), folded=True),
        chart("figure", as_text=rows("figure as text")),
        Details("More", [chart("inner")]),
        Choice("pick", "Pick", {"first": "1", "second": "2"}, lambda option: [chart(option)]),
    ]
    return blocks, computed


def test_the_terminal_computes_no_figure_and_no_folded_table():
    blocks, computed = spied()
    assert len(list(flattened(blocks))) == 5 and computed == []
    assert on_terminal(blocks).split("\n")[0] == "open"
    assert computed == ["open", "figure as text"]


def test_the_dashboard_computes_a_block_only_once_the_reader_asks_for_it():
    def script(blocks):
        from bioshift.dashboard.renderer import draw

        draw(blocks)

    blocks, computed = spied()
    app = AppTest.from_function(script, args=(blocks,), default_timeout=60).run()
    assert not app.exception and computed == ["open", "figure", "first"]
    computed.clear()
    app.session_state["open:folded"] = app.session_state["open:More"] = True
    app.selectbox[0].select("second").run()
    assert computed == ["open", "folded", "figure", "inner", "second"]


@pytest.mark.slow
@pytest.mark.parametrize("study", ["shipped-relations", "shipped-entities", "shipped-encoders"])
def test_describing_a_real_study_makes_no_figure(study, monkeypatch):
    results = open_results(study)
    monkeypatch.setattr(go.Figure, "__init__", lambda *_, **__: pytest.fail("made a figure"))
    parts = [overview.blocks, *(each.blocks for each in sections.of_study(results).values())]
    blocks = [block for part in parts for block in flattened(part(results))]
    chart = next(block for block in blocks if isinstance(block, Chart))
    with pytest.raises(pytest.fail.Exception):
        chart.figure()
