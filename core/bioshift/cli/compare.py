"""`bioshift compare`: which model to use, and which differences are real."""

from typing import TYPE_CHECKING, Annotated

import typer

from bioshift.cli.output import AsJson, print_json

if TYPE_CHECKING:
    import pandas as pd

    from bioshift.reporting.compare.comparison import Comparison


def compare(
    study_or_table: Annotated[
        str, typer.Argument(help="A study, or a CSV, TSV or xlsx file of scores, wide or long.")
    ],
    reference: Annotated[
        str | None, typer.Option(help="Compare each model with this one, not all pairs.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(help="Leave this model out.")] = None,
    margin: Annotated[
        float, typer.Option(help="The difference in F1, as a fraction, too small to matter.")
    ] = 0.01,
    t_test: Annotated[
        str, typer.Option(help="The test over folds: nadeau-bengio or paper.")
    ] = "nadeau-bengio",
    score: Annotated[
        str | None, typer.Option(help="For entities: strict (the default), overlap or subword.")
    ] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Include the baseline that the study added.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say which model to use, and which differences are significant."""
    from bioshift.reporting.compare import comparison, opening
    from bioshift.studies.catalogue import BASELINES

    baseline = baseline or (reference or "").lower() in BASELINES.values()
    scores = opening.open_scores(study_or_table, score, baseline).without(without or [])
    found = comparison.compare(scores, reference, margin, t_test)
    if as_json:
        print_json(found.to_dict())
    else:
        _print(found)


def _print(found: "Comparison") -> None:
    from bioshift.reporting.compare import tables
    from bioshift.stats.ranks import nemenyi_finding

    advice, measure = found.advice, found.scores.measure
    _say(advice.headline, *advice.evidence, advice.cost)
    _say(*found.notes)
    if found.scores.models:
        _show(f"{measure} (%)", tables.score_table(found.scores))
    if len(found.pairs) and not found.scores.only_folds:
        _show(f"Across corpora, in points of {measure}", tables.pair_table(found.pairs))
        _say(found.power_warning, tables.pairs_method(found))
    if len(found.fold_pairs):
        _show(f"Fold by fold, in points of {measure}", tables.pair_table(found.fold_pairs))
        _say(tables.fold_pairs_method(found))
    if len(found.pairs):
        _say(found.friedman_finding, nemenyi_finding(found.ranking) if found.ranking else None)
    if found.domains["p"].notna().any():
        _show(f"Within each text domain, by {measure}", tables.domain_table(found.domains))
    _say(*advice.adaptation)


def _say(*sentences: str | None) -> None:
    if text := "\n".join(filter(None, sentences)):
        print(text, end="\n\n")


def _show(title: str, table: "pd.DataFrame") -> None:
    """At full width: fitting nine models into a terminal would break the numbers in two."""
    print(title, table.to_string(index=False), sep="\n", end="\n\n")
