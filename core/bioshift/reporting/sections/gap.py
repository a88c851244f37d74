"""The finding that leads a matrix: a model's score in-corpus and cross-corpus."""

import math

from bioshift.reporting.blocks import Finding
from bioshift.reporting.sections.common import basis, recipe_note, why_no_transfer
from bioshift.scoring.results import Results
from bioshift.stats import transfer
from bioshift.stats.transfer import Means, Scope, TransferGap
from bioshift.wording import capitalised, counted, listed, percent, sentences, versus

SCOPES = {
    Scope.TARGETS: "on the corpora that nothing trained on",
    Scope.SAME_RELATION: "between corpora that annotate the same relation",
    Scope.ALL: "between the other corpora",
    Scope.OTHER_RELATION: "between corpora that annotate different relations",
}


def gap_finding(results: Results, model: str) -> Finding:
    if not (gaps := transfer.transfer_gaps(results, model)):
        reasons = results.means.reason[results.means.model == model].unique()
        return Finding(f"{model} has no score: {listed(filter(None, reasons)) or 'not measured'}.")
    gap, *others = gaps
    shared = results.task.maps_types and gap.scope is not Scope.IN_CORPUS
    scores = f"{_both(gap.lead, results.measure)}{', on shared types' if shared else ''}"
    sentence = f"{model} scores {scores}{basis(results)}."
    if gap.scope is Scope.IN_CORPUS:
        corpora = listed(transfer.cells_of(results, model, "in").target)
        sentence = f"{model} scores {scores}, on {corpora}{basis(results)}."
    elif gap.scope is Scope.TARGETS:
        sentence = f"On {listed(results.about.design.targets)}, {sentence}"
    elif others and gap.scope is Scope.SAME_RELATION:
        sentence = f"{capitalised(SCOPES[gap.scope])}, {sentence}"
    return Finding(
        sentences(sentence, companion_sentence(results, gap)),
        sentences(
            _margins(results, gap),
            _coverage(results, model, gap, shared),
            *(
                f"{capitalised(SCOPES[other.scope])} ({counted(other.cells, 'cell')}), it scores "
                f"{_both(other.lead)}."
                for other in others
            ),
            recipe_note(results, model),
        ),
    )


def companion_sentence(results: Results, gap: TransferGap) -> str:
    """The score that the leading one can hide, against an answer that needs no model."""
    scorer, means = results.task.scorer, gap.companion
    if not (means and means.trivial):
        return ""
    name, trivial = means.trivial
    score = means.in_corpus if gap.scope is Scope.IN_CORPUS else means.cross_corpus
    against = f"{versus(score - trivial)} the {name}'s {percent(trivial)}"
    if scorer.companion == results.lead:
        return f"That is {against}."
    return f"Its {scorer.metrics[scorer.companion].name} is {_both(means)}, {against}."


def _both(means: Means, measure: str = "") -> str:
    scores = {"in-corpus": means.in_corpus, "cross-corpus": means.cross_corpus}
    known = [(percent(score), where) for where, score in scores.items() if not math.isnan(score)]
    return " and ".join(
        sentences(score, not place and measure, where) for place, (score, where) in enumerate(known)
    )


def _margins(results: Results, gap: TransferGap) -> str:
    if gap.scope is Scope.IN_CORPUS:
        return ""
    margins = {f"the {results.about.baseline} baseline": gap.over_baseline}
    if gap.lead.trivial and results.lead != results.task.scorer.companion:
        name, trivial = gap.lead.trivial
        margins = {f"the {name}": gap.lead.cross_corpus - trivial} | margins
    said = [f"{versus(by)} {name}" for name, by in margins.items() if by is not None]
    return f"The cross-corpus {results.measure} is {listed(said)}." if said else ""


def _coverage(results: Results, model: str, gap: TransferGap, on_shared_types: bool) -> str:
    if gap.scope is Scope.IN_CORPUS:
        is_alone = transfer.cells_of(results, model, "out").empty
        return why_no_transfer(results).sentence if is_alone else ""
    cells = counted(gap.cells, "cell")
    if gap.scope is Scope.TARGETS:
        return f"That is the mean of {cells}."
    return sentences(
        f"Both means cover the same {cells}.",
        gap.scope is Scope.OTHER_RELATION and "Each of those changes the relation too.",
        on_shared_types and "The diagonal differs: it scores all of a corpus's own types.",
    )
