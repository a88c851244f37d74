"""A study's findings in a few sentences, each under the question that it answers."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from bioshift.models.names import ModelName
from bioshift.reporting import caveats, sections
from bioshift.reporting.blocks import (
    Block,
    Card,
    Caution,
    Chart,
    Columns,
    Finding,
    PageLink,
    Widget,
)
from bioshift.reporting.compare import comparison as comparisons
from bioshift.reporting.compare import verdicts
from bioshift.reporting.compare.comparison import Comparison
from bioshift.reporting.compare.opening import from_results
from bioshift.reporting.sections import (
    breakdown,
    compare,
    curve,
    domains,
    gap,
    matrix,
    ranking,
    raw_text,
    shift,
)
from bioshift.scoring.results import About, Results
from bioshift.stats.curve import leading_model as leading_curve
from bioshift.stats.shift import models_with_vectors
from bioshift.stats.transfer import leading_model
from bioshift.wording import counted, listed, sentences


class Question(NamedTuple):
    text: str
    link: PageLink  # to its evidence
    answer: Callable[[Results], Finding | None]
    applies: Callable[[Results], bool] = lambda results: True
    chart: Callable[[Results], Chart] | None = None  # the first of a study's leads its page


def _of_leader(
    find: Callable[[Results, str], Finding | None],
) -> Callable[[Results], Finding | None]:
    return lambda results: find(results, leading_model(results))


def _distance(results: Results) -> Finding | None:
    models = models_with_vectors(results)
    return shift.distance_finding(results, models[0]) if models else None


@lru_cache(maxsize=8)
def _comparison(results: Results) -> Comparison:
    return comparisons.compare(from_results(results))


def _choice(results: Results) -> Finding:
    found, shown_apart = _comparison(results), caveats.warnings(results)
    warnings = [each for each in verdicts.warnings(found.scores) if each not in shown_apart]
    advice = found.advice
    return Finding(advice.headline, sentences(*advice.evidence, advice.cost, *warnings))


MATRIX = PageLink("See the matrix", "transfer", "matrix")
EVIDENCE = PageLink("See the evidence", "transfer", "questions")
TESTS = PageLink("See the tests", "compare", "compare")
QUESTIONS = {
    "gap": Question(
        "How far does the score fall cross-corpus?", MATRIX, _of_leader(gap.gap_finding)
    ),
    "best": Question(
        "Which model transfers best?",
        PageLink("See the ranking", "transfer", "ranking"),
        ranking.lead_finding,
        ranking.is_ranked,
        ranking.chart,
    ),
    "raw": Question(
        "What is left from raw text?",
        PageLink("See the losses", "transfer", "raw"),
        _of_leader(raw_text.finding),
        raw_text.applies,
    ),
    "overestimate": Question(
        domains.OVERESTIMATE, EVIDENCE, domains.overestimate_finding, ranking.is_ranked
    ),
    "domain": Question(domains.SAME_DOMAIN, EVIDENCE, domains.domain_finding, ranking.is_ranked),
    "distance": Question(
        "Does distance between corpora explain it?",
        PageLink("See the distances and the map", "shift", "shift"),
        _distance,
        ranking.is_ranked,
    ),
    "pooling": Question(
        "Does pooling the corpora help?", MATRIX, _of_leader(matrix.pooling_finding)
    ),
    "unseen": Question(
        "Does it find mentions that it has never seen?",
        PageLink("See each corpus", "transfer", "unseen"),
        _of_leader(breakdown.unseen_finding),
        breakdown.has_unseen,
    ),
    "ceiling": Question(
        "What do the candidate pairs leave out?",
        PageLink("See each corpus", "transfer", "annotated"),
        _of_leader(breakdown.ceiling_finding),
        breakdown.has_ceiling,
    ),
    "choice": Question(
        "Which model should I use?",
        TESTS,
        _choice,
        chart=lambda results: compare.score_chart(_comparison(results).scores),
    ),
    "differ": Question(
        "Do the models differ?",
        TESTS,
        lambda results: Finding(_comparison(results).friedman_finding),
        lambda results: _comparison(results).ranking is not None,
    ),
    "adaptation": Question(
        "Did adapting an encoder pay?",
        TESTS,
        lambda results: next(map(Finding, _comparison(results).advice.adaptation), None),
    ),
    "curve": Question(
        "Annotate or transfer?",
        PageLink("See every point", "transfer", "curve"),
        lambda results: curve.meeting_finding(results, leading_curve(results)),
        chart=lambda results: curve.chart(results, leading_curve(results)),
    ),
}


def _questions(results: Results) -> list[Question]:
    if results.cells.f1.isna().all():
        return []
    return [QUESTIONS[name] for name in results.kind.answers if QUESTIONS[name].applies(results)]


@lru_cache(maxsize=8)
def answers(results: Results) -> list[Card]:
    """The main one first. There are none until a cell is scored."""
    found = ((question, question.answer(results)) for question in _questions(results))
    return [Card(question.text, finding, question.link) for question, finding in found if finding]


def blocks(results: Results) -> Iterator[Block]:
    cards = answers(results)
    yield cards[0].finding if cards else Finding("No cell of this study has a score yet.")
    yield Caution(caveats.undermining(results))
    yield Widget("next steps")
    if cards:
        yield from [q.chart(results) for q in _questions(results) if q.chart][:1]
        yield from (cards[0].link, Columns(cards[1:]))
    for section in sections.of_page(results, "overview").values():
        yield from section.blocks(results)
    yield Caution(caveats.of_scores(results))


def scope(results: Results) -> str:
    """What was studied, in a line."""
    design = results.about.design
    seeds = f", {counted(design.seeds, 'seed')}" if design.seeds > 1 else ""
    return (
        f"{results.task.title}: {listed(design.models)}, {results.kind.scope(design)}{seeds}. "
        f"Corpora: {listed(results.corpora)}."
    )


def provenance_note(about: About) -> str:
    """A line on the study's encoders, training size and hardware."""
    provenance, design = about.provenance, about.design
    if not provenance:
        return ""
    encoders = {
        facts.checkpoint: f"{ModelName.parse(model).source} "
        f"({facts.layers} layers, {facts.width} wide)"
        for model, facts in provenance.models.items()
        if facts.is_encoder
    }
    size = f"at most {design.max_train:,} examples" if design.max_train else "all"
    parts = {
        "Encoders" if len(encoders) > 1 else "Encoder": listed([*encoders.values()]) or "none",
        "Training": f"{size} of each corpus, {counted(design.seeds, 'seed')}",
        "Hardware": listed(provenance.hardware) or "not recorded",
    }
    return " ".join(f"{name}: {text}." for name, text in parts.items())
