"""A study's findings in a few sentences, each under the question that it answers."""

from functools import lru_cache
from typing import NamedTuple

from bioshift.reporting import caveats
from bioshift.reporting.compare.comparison import compare
from bioshift.reporting.compare.opening import as_first_shown
from bioshift.reporting.findings import Finding, sentences
from bioshift.reporting.sections import breakdown, curve, domains, shift, transfer
from bioshift.scoring.results import Results
from bioshift.wording import counted, listed


class Answer(NamedTuple):
    question: str
    finding: Finding
    topic: str  # where its evidence is: a view of the Transfer page, "shift" or "compare"


def scope(results: Results) -> str:
    design = results.about.design
    task = {"relations": "Relation extraction", "entities": "Entity recognition"}[design.task]
    kind = "trained on each corpus and tested on all"
    if design.kind == "crossval":
        kind = f"in {design.folds}-fold cross-validation"
    elif design.kind == "curve":
        kind = "on ever more of the second corpus, with and without the first"
    seeds = f", {counted(design.seeds, 'seed')}" if design.seeds > 1 else ""
    return f"{task}: {listed(design.models)}, {kind}{seeds}. Corpora: {listed(results.corpora)}."


@lru_cache(maxsize=8)
def answers(results: Results) -> list[Answer]:
    """The main one first. There are none until a cell is scored."""
    if results.cells.f1.isna().all():
        return []
    if results.about.design.kind == "curve":
        meeting = curve.meeting(results, curve.leading_model(results))
        return [Answer(curve.QUESTION, meeting, "curve")]
    return _transfer(results) if results.about.design.kind == "transfer" else _crossval(results)


def _transfer(results: Results) -> list[Answer]:
    model = transfer.leading_model(results)
    found = [Answer("How much of the score survives?", transfer.survival(results, model), "matrix")]
    if not transfer.ranking(results).empty:
        found += [
            Answer("Which model transfers best?", transfer.best_model(results), "ranking"),
            Answer(domains.OVERESTIMATE, domains.overestimate(results), "questions"),
            Answer(domains.SAME_DOMAIN, domains.same_domain(results), "questions"),
        ]
        for seeing in shift.models_with_vectors(results)[:1]:
            finding = shift.distance_and_score(results, seeing)
            found.append(Answer("Does distance between corpora explain it?", finding, "shift"))
    if pooling := transfer.pooling(results, model):
        found.append(Answer("Does pooling the corpora help?", pooling, "matrix"))
    if results.task == "entities":
        finding = breakdown.unseen_mentions(results, model)
        found.append(Answer("Does it find mentions that it has never seen?", finding, "unseen"))
    elif "annotated" in results.targets:
        finding = breakdown.left_out(results, model)
        found.append(Answer("What do the candidate pairs leave out?", finding, "annotated"))
    return found


def _crossval(results: Results) -> list[Answer]:
    comparison = compare(as_first_shown(results))
    advice = comparison.advice
    shown_apart = caveats.warnings(results)
    warnings = [each for each in comparison.scores.warnings() if each not in shown_apart]
    details = [*advice.evidence, advice.cost or "", *warnings]
    choice = Finding(advice.headline, sentences(*details))
    found = [Answer("Which model should I use?", choice, "compare")]
    if comparison.ranking:
        found.append(
            Answer("Do the models differ?", Finding(comparison.friedman_finding), "compare")
        )
    if advice.adaptation:
        adaptation = Finding(advice.adaptation[0])
        found.append(Answer("Did adapting an encoder pay?", adaptation, "compare"))
    return found
