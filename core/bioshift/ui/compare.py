"""The sections of the Compare models page."""

from html import escape

import pandas as pd
import streamlit as st

from bioshift.analysis import comparison_tables as tables
from bioshift.analysis import published_entities
from bioshift.analysis.comparison import Comparison
from bioshift.analysis.comparison_ranks import nemenyi_finding
from bioshift.figures.comparison import difference_figure, score_figure
from bioshift.figures.critical_difference import critical_difference_figure
from bioshift.ui.show import show_figure, show_table
from bioshift.ui.text import finding, plain

MOST_ROWS_DRAWN = 120


def advice(comparison: Comparison) -> None:
    found = comparison.advice
    finding(found.headline, " ".join([*found.evidence, found.cost or ""]).strip())
    for gap in comparison.scores.gaps():
        st.warning(plain(gap), icon=":material/warning:")


def scores(comparison: Comparison) -> None:
    scores = comparison.scores
    show_figure(score_figure(scores), "Scores")
    for remark in scores.remarks:
        st.caption(plain(remark))
    with st.expander("The scores as a table"):
        spread = ", as the mean ± standard deviation over folds" if scores.has_folds else ""
        _table(tables.score_table(scores), "Scores", f"{scores.measure} in percent{spread}.")


def differences(comparison: Comparison) -> None:
    across, within = comparison.pairs, comparison.fold_pairs
    if not comparison.scores.only_folds:
        finding(f"Across corpora: {tables.tally(across)}", comparison.power_warning or "")
        _pairs(comparison, across, "Differences", tables.pairs_method(comparison))
    if len(within):
        scope = "Each verdict holds for its own corpus, and says nothing of a new one."
        finding(f"Fold by fold: {tables.tally(within)}", scope)
        _pairs(comparison, within, "Differences by corpus", tables.fold_pairs_method(comparison))


def _pairs(comparison: Comparison, tests: pd.DataFrame, name: str, method: str) -> None:
    if len(tests) <= MOST_ROWS_DRAWN:
        show_figure(difference_figure(tests, comparison.margin, comparison.scores.measure), name)
    _table(tables.pair_table(tests), name, method)


def ranks(comparison: Comparison) -> None:
    st.subheader("All the models at once")
    ranking, measure = comparison.ranking, comparison.scores.measure
    if ranking is None:
        finding(comparison.friedman_finding)
        return
    finding(comparison.friedman_finding, nemenyi_finding(ranking))
    show_figure(critical_difference_figure(ranking), "Critical difference")
    st.caption(
        plain(f"Ranks by {measure}. A bar joins models that Nemenyi's test does not separate.")
    )
    with st.expander("Nemenyi's p for each pair"):
        caption = f"From the ranks by {measure}. These allow for all pairs already."
        _table(tables.nemenyi_table(ranking), "Nemenyi", caption)
    if len(comparison.domains):
        with st.expander("Within each text domain"):
            caption = f"From the ranks by {measure}. Holm's correction is over all the rows."
            _table(tables.domain_table(comparison.domains), "Text domains", caption)


def adaptation(comparison: Comparison) -> None:
    if sentences := comparison.advice.adaptation:
        st.subheader("Did adapting an encoder pay?")
        st.html(f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in sentences)}</ul>")


def printed_values() -> None:
    st.subheader("Printed and recomputed")
    finding(published_entities.PRINTED_FINDING)
    table = published_entities.printed_and_recomputed().rename(columns=str.capitalize)
    show_table(table, "Printed and recomputed", formats={"Printed": "%.4f", "Recomputed": "%.4g"})
    st.caption(plain("Recomputed from the printed cells, whatever is left out above."))


def _table(table: pd.DataFrame, name: str, caption: str) -> None:
    height = "content" if len(table) <= MOST_ROWS_DRAWN else "auto"
    show_table(table, f"{name} table", height=height)
    st.caption(plain(caption))
