"""The sections of the Compare models page."""

from html import escape

import pandas as pd
import streamlit as st

from bioshift.dashboard.controls import show_printed
from bioshift.dashboard.show import show_figure, show_table
from bioshift.dashboard.text import finding, plain
from bioshift.reporting.compare import tables
from bioshift.reporting.compare.comparison import Comparison
from bioshift.reporting.figures.comparison import difference_figure, score_figure
from bioshift.reporting.figures.critical_difference import critical_difference_figure
from bioshift.reporting.published import published_entities
from bioshift.stats.ranks import nemenyi_finding

MOST_ROWS_DRAWN = 120


def advice(comparison: Comparison) -> None:
    found = comparison.advice
    finding(found.headline, " ".join([*found.evidence, found.cost or ""]).strip())
    if comparison.scores.in_domain_only and len(comparison.scores.models) > 1:
        st.page_link(
            "pages/transfer.py",
            label="See which model does best on other corpora",
            icon=":material/arrow_forward:",
            icon_position="right",
            query_params={"view": "ranking"},
        )
    if warnings := comparison.scores.warnings():
        st.warning("  \n".join(map(plain, warnings)), icon=":material/warning:")


def scores(comparison: Comparison) -> None:
    scores = comparison.scores
    show_figure(score_figure(scores), scores.measure)
    if scores.remarks:
        st.caption(plain(" ".join(scores.remarks)))
    with st.expander("The scores as a table"):
        spread = ", as the mean ± standard deviation over folds" if scores.has_folds else ""
        _table(tables.score_table(scores), scores.measure, f"{scores.measure} in percent{spread}.")


def differences(comparison: Comparison) -> None:
    across, within = comparison.pairs, comparison.fold_pairs
    if not comparison.scores.only_folds:
        finding(f"Across corpora: {tables.tally(across)}", comparison.power_warning or "")
        _pairs(comparison, across, "Differences", tables.pairs_method(comparison))
    if len(within):
        scope = "Each verdict holds for its own corpus, and says nothing of a new one."
        finding(f"Fold by fold: {tables.tally(within)}", scope)
        _pairs(comparison, within, "Fold differences", tables.fold_pairs_method(comparison))


def _pairs(comparison: Comparison, tests: pd.DataFrame, name: str, method: str) -> None:
    measure = comparison.scores.measure
    if len(tests) <= MOST_ROWS_DRAWN:
        show_figure(difference_figure(tests, comparison.margin, measure), f"{name} in {measure}")
    table = tables.pair_table(tests).rename(columns={"Difference": f"Difference in {measure}"})
    _table(table, f"{name} in {measure}", method)


def ranks(comparison: Comparison) -> None:
    ranking, by = comparison.ranking, f"by {comparison.scores.measure}"
    if len(comparison.scores.models) > 2:
        st.subheader("All the models at once")
        finding(comparison.friedman_finding, nemenyi_finding(ranking) if ranking else "")
    if ranking:
        show_figure(critical_difference_figure(ranking), f"Critical difference {by}")
        st.caption(plain(f"Ranks {by}. A bar joins models that Nemenyi's test does not separate."))
        with st.expander("Nemenyi's p for each pair"):
            caption = f"From the ranks {by}. These allow for all pairs already."
            _table(tables.nemenyi_table(ranking), f"Nemenyi {by}", caption)
    if comparison.domains["p"].notna().any():
        with st.expander("Within each text domain"):
            caption = f"From the ranks {by}. Holm's correction is over all the rows."
            _table(tables.domain_table(comparison.domains), f"Text domains {by}", caption)


def adaptation(comparison: Comparison) -> None:
    if comparison.advice.adaptation:
        summary, *details = comparison.advice.adaptation
        st.subheader("Did adapting an encoder pay?")
        finding(summary)
        st.html(f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in details)}</ul>")


def printed_values() -> None:
    st.subheader("Printed and recomputed")
    show_printed(published_entities.results())
    st.caption(plain("Recomputed from the printed cells, whatever is left out above."))


def _table(table: pd.DataFrame, name: str, caption: str) -> None:
    height = "content" if len(table) <= MOST_ROWS_DRAWN else "auto"
    show_table(table, name, height=height)
    st.caption(plain(caption))
