"""Scores from wherever they are kept, with what the catalogue knows of their models."""

from dataclasses import replace
from pathlib import Path

from bioshift.corpora.files import File
from bioshift.errors import UserError
from bioshift.models.encoders import ENCODERS, SHORT_NAMES
from bioshift.reporting import caveats, study_index
from bioshift.reporting.compare.score_tables import read_scores
from bioshift.reporting.matrices import scores_of
from bioshift.scoring import paired
from bioshift.scoring.results import Results
from bioshift.stats.scores import Scores
from bioshift.studies import adapted
from bioshift.tasks.scorer import Metric
from bioshift.wording import listed

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def open_scores(name: str, score: str | None = None, baseline: bool = False) -> Scores:
    """The scores of a study, by its id or name, or of the table at a path."""
    path = Path(name).expanduser()
    if not path.is_file():
        if path.suffix.lower() in TABLE_SUFFIXES:
            raise UserError(f"There is no file at {path}. Check the path.")
        return from_results(study_index.open_results(name), score, baseline)
    if score:
        raise UserError("A table holds one kind of score, so there is none to choose.")
    return from_file(path)


def from_file(source: Path | File) -> Scores:
    return catalogued(read_scores(source))


def score_choices(results: Results) -> dict[str, str]:
    """The scores that this study's models can be compared by: option -> column of its cells."""
    metrics = {} if results.about.measure else results.task.scorer.metrics
    held = [k for k in sorted(metrics, key=lambda k: k != results.lead) if k in results.cells]
    offered = (k for k in held if metrics[k].option or k == results.lead)
    return {metrics[k].option or k: k for k in offered if results.cells[k].notna().any()}


def optional_baseline(results: Results) -> str | None:
    """The baseline, if the study ran it unasked and has other models to compare."""
    added = results.cells.loc[results.cells["baseline"], "model"]
    return next(iter(added), None) if len(results.models) > 2 else None


def from_results(results: Results, score: str | None = None, baseline: bool = False) -> Scores:
    """A study's in-corpus cells. A baseline that nobody asked for joins only with `baseline`.

    It would otherwise cost every comparison some power. It always joins if it is the one rival.
    """
    if not results.kind.compares_models:
        raise UserError(
            f"“{results.about.title}” is a {results.kind.noun}, which the Transfer page shows. "
            "To compare models, choose a cross-validation or a transfer study."
        )
    named = {} if results.about.measure else {key: key for key in scores_of(results)}
    choices = named | score_choices(results)
    column = choices.get(score or "", results.lead)
    metric = results.task.scorer.metrics[column]
    if score and score not in choices and score not in results.measure.split():
        others = listed(score_choices(results), "or")
        remedy = f"Choose {others}." if others else f"Its only score is {results.measure}."
        raise UserError(f"This study has no score named '{score}'. {remedy}")
    cells = results.cells[results.cells["source"] == results.cells["target"]]
    rows = cells.assign(corpus=cells["target"], f1=cells[column])
    scores = Scores(
        rows.filter(["corpus", "model", "fold", "seed", "f1", "seconds"]),
        results.about.measure or metric.name,
        corpus_domains={name: facts.domain for name, facts in results.about.corpora.items()},
        remarks=tuple(_remarks(results, metric)),
        cautions=(*caveats.overlaps(results), *caveats.of_method(results)),
        in_corpus_only=results.kind.is_matrix and len(results.corpora) > 1,
        duels=paired.duels(results, column),
    )
    if provenance := results.about.provenance:  # its adapted encoders may not be on this machine
        own = {model: facts for model, facts in provenance.models.items() if facts.parent}
        domains = {model: facts.domain for model, facts in own.items() if facts.domain}
        parents = {model: facts.parent for model, facts in own.items()}
        sizes = {model: facts.layers * facts.width**2 for model, facts in own.items()}
        scores = replace(scores, parents=parents, model_domains=domains, sizes=sizes)
    if (added := optional_baseline(results)) and not baseline:
        scores = _set_aside(scores, added)
    # The names in another's study must not be looked up as paths on this machine.
    return catalogued(scores, are_local=results.is_live)


def _remarks(results: Results, metric: Metric) -> list[str]:
    about, remarks = results.about, list(results.about.remarks)
    if not results.kind.has_folds:  # its own remarks are about the whole matrix
        remarks = [f"These are a {results.kind.noun}'s in-corpus scores, each on one test set."]
    elif about.origin != "published":
        remarks += results.kind.notes(about.design)
        if loose := [name for name, facts in about.corpora.items() if not facts.has_documents]:
            remarks.append(
                f"There are no documents to fold by in {listed(loose)}. Folds split sentences "
                "there, so one text may feed both training and test, and scores may run high."
            )
    if results.task.relates_mentions and not metric.needs_entities:
        remarks.append("Scores are from gold entities.")
    if made_up := [name for name, facts in about.corpora.items() if facts.synthetic]:
        remarks.append(f"Scores on made-up text say nothing of real text: {listed(made_up)}.")
    return [*remarks, metric.caveat] if metric.caveat else remarks


def _set_aside(scores: Scores, baseline: str) -> Scores:
    """Take the baseline out of the tests, but never hide that it is ahead."""
    means = scores.means.dropna()
    rest = replace(scores, rows=scores.rows[scores.rows["model"] != baseline])
    if baseline not in means:
        return rest
    standing = (
        f"The baseline, {baseline}, is not in these tests. Its mean {scores.measure} is "
        f"{100 * means[baseline]:.1f}"
    )
    if behind := list(means.index[means < means[baseline]]):
        caution = f"{standing}, above that of {listed(behind)}."
        return replace(rest, cautions=(*rest.cautions, caution))
    return replace(rest, remarks=(*rest.remarks, f"{standing}."))


def catalogued(scores: Scores, are_local: bool = True) -> Scores:
    """Add the domain, parent and size of each model that is in the catalogue or was adapted."""
    known = {m: SHORT_NAMES[m.casefold()] for m in scores.models if m.casefold() in SHORT_NAMES}
    spelling = {name: model for model, name in known.items()}
    encoders = {model: ENCODERS[name] for model, name in known.items()}
    parents = {m: spelling.get(e.parent, e.parent) for m, e in encoders.items() if e.parent}
    own = adapted.origins(scores.models) if are_local else {}
    domains = {m: e.domain for m, e in encoders.items()}
    domains |= {model: origin.domain for model, origin in own.items() if origin.domain}
    sizes = {model: encoder.layers * encoder.width**2 for model, encoder in encoders.items()}
    return replace(
        scores,
        model_domains=domains | dict(scores.model_domains),
        parents=parents | {m: origin.parent for m, origin in own.items()} | dict(scores.parents),
        sizes=sizes | {model: origin.size for model, origin in own.items()} | dict(scores.sizes),
    )
