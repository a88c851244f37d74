"""The Python API: corpora and studies in, DataFrames and Plotly figures out."""

import sys
import traceback
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
import plotly.graph_objects as go

from bioshift import outputs
from bioshift.corpora import files, importing, library, reading
from bioshift.corpora.model import Corpus
from bioshift.errors import UserError, disk_faults
from bioshift.reporting import (
    caveats,
    matrices,
    methods,
    overview,
    report,
    sections,
    study_index,
    tables,
)
from bioshift.reporting.blocks import Block, Chart, Table, flattened
from bioshift.reporting.compare.comparison import (
    DEFAULT_MARGIN,
    DEFAULT_T_TEST,
    Comparison,
    compare,
)
from bioshift.reporting.compare.opening import from_results
from bioshift.reporting.figures.comparison import score_figure
from bioshift.reporting.figures.curve import curve_figure
from bioshift.reporting.figures.matrix import matrix_figure
from bioshift.reporting.sharing import exchange, packs
from bioshift.scoring import external
from bioshift.scoring import predictions as scored
from bioshift.scoring.results import Results
from bioshift.stats.transfer import leading_model
from bioshift.studies import retention, stored_models, type_mapping
from bioshift.studies import study as studies
from bioshift.studies.design import Design, with_targets
from bioshift.studies.export import plan_file
from bioshift.studies.plan import plan
from bioshift.worker.machine import Machine

FileName = str | PathLike[str]
Names = str | Sequence[str]


class Study:
    """A study's results as they are now. Scores are fractions, but for `tables` and `figures`."""

    def __init__(self, study_id: str) -> None:
        self.id = study_id

    def __repr__(self) -> str:
        return f"<Study {self.id}: {self._results.about.title}>"

    @property
    def _results(self) -> Results:
        return study_index.open_results(self.id)

    @property
    def cells(self) -> pd.DataFrame:
        """A row for each model, source, target, seed and fold, with `f1` and the other scores."""
        return self._results.cells.copy()

    @property
    def means(self) -> pd.DataFrame:
        """`cells` averaged over seeds or folds, with intervals and drops."""
        return self._results.means.copy()

    @property
    def findings(self) -> dict[str, str]:
        """The Overview's answers, by question."""
        answers = overview.answers(self._results)
        return {answer.question: " ".join(answer.finding).strip() for answer in answers}

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods.paragraph(exchange.shareable(self._results, "none"))

    def matrix(self, model: str | None = None, score: str | None = None) -> pd.DataFrame:
        """Source x target, by default for the model that does best cross-corpus."""
        return self._matrix(model, score).grid() / 100

    def figure(self, model: str | None = None, score: str | None = None) -> go.Figure:
        """The matrix with its baselines, the learning curve, or a cross-validation's scores."""
        results = self._results
        if not results.kind.compares_models:
            _check("model", model := model or results.models[0], results.models)
            return curve_figure(results, model)
        if results.kind.has_folds and model is None and score in (None, results.lead):
            return score_figure(from_results(results, baseline=True))
        return matrix_figure(self._matrix(model, score))

    def _matrix(self, model: str | None, score: str | None) -> matrices.Matrix:
        results = self._results
        model, score = model or leading_model(results), score or results.lead
        _check("model", model, results.models)
        _check("score", score, [*matrices.scores_of(results), *matrices.DROPS])
        return matrices.score_matrix(results, model, score)

    def figures(self, maps: str = "stored") -> dict[str, go.Figure]:
        """Every figure of the report, by name."""
        charts = {block.name: block for block in self._blocks(maps) if isinstance(block, Chart)}
        return {name: chart.figure() for name, chart in charts.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of the report, by name. One that each model has is the leading model's."""
        found: dict[str, pd.DataFrame] = {}
        for block in self._blocks("none"):
            if isinstance(block, Table) and block.name not in found:
                found[block.name] = tables.flat(block.rows())
        return found

    def _blocks(self, maps: str) -> list[Block]:
        results = exchange.shareable(self._results, maps)
        parts = (section.blocks(results) for section in sections.of_study(results).values())
        return list(flattened(chain(overview.blocks(results), *parts)))

    def compare(
        self,
        reference: str | None = None,
        *,
        margin: float = DEFAULT_MARGIN,
        t_test: str = DEFAULT_T_TEST,
        score: str | None = None,
        baseline: bool = False,
    ) -> Comparison:
        """Test which models differ, as `bioshift compare` does. See `Comparison` for the result."""
        baseline = baseline or reference == self._results.about.baseline
        return compare(from_results(self._results, score, baseline), reference, margin, t_test)

    def predictions(self, baselines: bool = False, end_to_end: bool = False) -> pd.DataFrame:
        """The rows that `bioshift predictions` writes."""
        study = self._stored()
        rows = list(scored.scored_rows(study, baselines, end_to_end))
        return (
            pd.concat(rows, ignore_index=True)
            if rows
            else pd.DataFrame(columns=scored.header(study))
        )

    @disk_faults()
    def score(self, predictions: FileName | pd.DataFrame, name: str = "") -> "Study":
        """A new study, which has your own system's predictions beside these models'."""
        rows = predictions if isinstance(predictions, pd.DataFrame) else _path(predictions)
        made, _, notes = external.beside(self._stored(), rows, name)
        _warn(notes)
        return Study(made.id)

    def predict(
        self,
        texts: Names | Mapping[str, str] = (),
        *,
        files: FileName | Sequence[FileName] = (),
        model: str | None = None,
        source: str | None = None,
        seed: int = 0,
        entities: "Study | None" = None,
        entities_model: str | None = None,
        entities_source: str | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """A row for each mention or pair that a trained model finds in the texts or files.

        The arguments are those of `bioshift predict`; `options` are `types`, `calibrate`, `device`
        and `threads`.
        """
        from bioshift.worker import apply

        asked = entities_model, entities_source, 0, "entities_"
        finder = stored_models.choose(entities._stored(), *asked, tagger=True) if entities else None
        machine = _machine(options)
        chosen = stored_models.choose(self._stored(), model, source, seed, "")
        found = apply.predict(
            chosen, texts=texts, files=_paths(files), entities=finder, machine=machine, **options
        )
        _warn(found.notes)
        return found.table

    def report(
        self,
        file: FileName,
        *,
        maps: str = "first",
        with_text: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Write one HTML file that works offline. It holds corpus text only `with_text`."""
        kind = outputs.REPORT._replace(is_private=with_text)
        with outputs.writing(_path(file), kind, overwrite) as output:
            output.write(report.report(self._results, maps, with_text))

    def pack(
        self,
        file: FileName,
        *,
        maps: str = "first",
        with_text: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Write a file for `open_study`. It holds corpus text only `with_text`."""
        kind = outputs.PACK._replace(is_private=with_text)
        with outputs.writing(_path(file), kind, overwrite) as output:
            output.write(exchange.pack(self._results, maps, with_text))

    def _stored(self) -> studies.StudyPlan:
        if not self._results.is_live:
            raise UserError(f"{self.id} holds scores, but no predictions or models. Run a study.")
        return studies.load(self.id)


def transfer(corpora: Names, models: Names = (), **settings: Any) -> Study:
    """Train on each corpus, and score on all. The settings are a study file's and a machine's."""
    return _new("transfer", corpora, models, settings)


def crossval(corpora: Names, models: Names = (), **settings: Any) -> Study:
    """Cross-validate on each corpus. The settings are a study file's and a machine's."""
    return _new("crossval", corpora, models, settings)


def curve(source: str, target: str, models: Names = (), **settings: Any) -> Study:
    """Train on ever more of the target, with and without the source."""
    return _new("curve", [source, target], models, settings)


@disk_faults()
def run(file: FileName, **machine: Any) -> Study:
    """Run the study that a TOML file describes."""
    where = Machine(**machine)
    return _work(plan_file(_path(file)), where)


@disk_faults()
def _new(kind: str, corpora: Names, models: Names, settings: dict[str, Any]) -> Study:
    machine = _machine(settings)
    settings = with_targets(settings)
    for name in settings:
        _check("setting", name, [field.name for field in fields(Design)][1:])
    named = {"kind": kind, "corpora": _several(corpora), "models": _several(models)}
    try:
        design = msgspec.convert(settings | named, Design, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"A setting is of the wrong kind: {error}.") from error
    return _work(plan(design), machine)


def _work(study: studies.StudyPlan, machine: Machine) -> Study:
    from bioshift.worker.drain import drain

    def finished(job: studies.Job, outcome: Any) -> None:
        print(f"{job.label}: {outcome.state}", file=sys.stderr)

    outcomes = drain(study, machine, finished)
    if failed := [job for job in study.jobs() if outcomes[job.id].failure]:
        raise UserError(
            f"{len(failed)} of {len(outcomes)} runs failed. First, {failed[0].label}: "
            f"{outcomes[failed[0].id].failure} The rest are in bioshift.open_study({study.id!r})."
        )
    done = Study(study.id)
    _warn(caveats.of_method(done._results))
    return done


@disk_faults()
def open_study(name: FileName) -> Study:
    """The study with this id or name, or the one in this packed file."""
    if (path := _path(name)).suffix == packs.SUFFIX or isinstance(name, PathLike):
        return Study(exchange.take_in(packs.read_bytes(path), str(path)).about.id)
    return Study(study_index.open_results(name).about.id)


def list_studies() -> pd.DataFrame:
    """A row for each study that `open_study` can open."""
    rows = [
        (a.id, a.title, a.design.task, a.design.kind, a.origin) for a in study_index.available()
    ]
    return pd.DataFrame(rows, columns=["study", "title", "task", "kind", "origin"])


def list_corpora() -> pd.DataFrame:
    """A row for each imported corpus, and for each in the catalogue."""
    return pd.DataFrame(map(asdict, library.entries()))


@disk_faults()
def load_corpus(name: str) -> Corpus:
    """The corpus's `info` and `documents`, with their `text`, `mentions`, `relations`, `split`."""
    return library.load_named(name)


@disk_faults()
def add_corpus(paths: FileName | Sequence[FileName], name: str, **options: Any) -> str:
    """Import files as `bioshift corpus add` does, and return the corpus's name.

    The `options` are `domain`, `credit`, `licence`, `overwrite`, `format`, `columns`,
    `group_column` and `group_pattern`.
    """
    about = {
        k: options.pop(k) for k in ("domain", "credit", "licence", "overwrite") if k in options
    }
    record = importing.add(files.gather(_paths(paths)), name, reading.Options(**options), **about)
    _warn([kept.sentence for kept in retention.sweep() if kept.is_of(name)])
    if problems := record.problems:
        _warn([f"{problems[0]} `bioshift corpus check` lists all {len(problems)} problems."])
    return record.info.name


@disk_faults()
def map_types(
    corpus: str,
    entity_types: Mapping[str, str] | None = None,
    relation_types: Mapping[str, str] | None = None,
) -> dict[str, dict[str, str]]:
    """Give a corpus's types shared names, as `bioshift corpus map` does. Returns both mappings."""
    return type_mapping.edit_both(library.info(corpus), entity_types or {}, relation_types or {})


def _machine(settings: dict[str, Any]) -> Machine:
    """Takes its own out of the settings."""
    return Machine(**{f.name: settings.pop(f.name) for f in fields(Machine) if f.name in settings})


def _check(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise UserError(f"There is no {what} {name!r}. Choose from {', '.join(known)}.")


def _warn(notes: Sequence[str]) -> None:
    """At the caller's own line, however many frames of ours lie between."""
    frames = enumerate(traceback.walk_stack(sys._getframe()), start=1)
    ours = (__name__, "contextlib")
    level = next((n for n, (frame, _) in frames if frame.f_globals.get("__name__") not in ours), 1)
    for note in notes:
        warnings.warn(note, stacklevel=level)


def _several(paths: FileName | Sequence[FileName]) -> list[str]:
    return [str(one) for one in ([paths] if isinstance(paths, str | PathLike) else paths)]


def _path(file: FileName) -> Path:
    return Path(file).expanduser()


def _paths(paths: FileName | Sequence[FileName]) -> list[Path]:
    return list(map(_path, _several(paths)))
