"""A study's results in Python, and how to open one."""

from collections.abc import Mapping, Sequence
from itertools import chain
from os import PathLike
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from bioshift import outputs
from bioshift.api.arguments import (
    FileName,
    Names,
    as_path,
    as_paths,
    check_choice,
    take_machine,
    warn,
)
from bioshift.errors import UserError, disk_faults
from bioshift.reporting import (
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
from bioshift.studies import stored_models
from bioshift.studies import study as studies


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
            check_choice("model", model := model or results.models[0], results.models)
            return curve_figure(results, model)
        if results.kind.has_folds and model is None and score in (None, results.lead):
            return score_figure(from_results(results, baseline=True))
        return matrix_figure(self._matrix(model, score))

    def _matrix(self, model: str | None, score: str | None) -> matrices.Matrix:
        results = self._results
        model, score = model or leading_model(results), score or results.lead
        check_choice("model", model, results.models)
        check_choice("score", score, [*matrices.scores_of(results), *matrices.DROPS])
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
        rows = predictions if isinstance(predictions, pd.DataFrame) else as_path(predictions)
        made, _, notes = external.beside(self._stored(), rows, name)
        warn(notes)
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
        machine = take_machine(options)
        chosen = stored_models.choose(self._stored(), model, source, seed, "")
        found = apply.predict(
            chosen, texts=texts, files=as_paths(files), entities=finder, machine=machine, **options
        )
        warn(found.notes)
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
        with outputs.writing(as_path(file), kind, overwrite) as output:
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
        with outputs.writing(as_path(file), kind, overwrite) as output:
            output.write(exchange.pack(self._results, maps, with_text))

    def _stored(self) -> studies.StudyPlan:
        if not self._results.is_live:
            raise UserError(f"{self.id} holds scores, but no predictions or models. Run a study.")
        return studies.load(self.id)


@disk_faults()
def open_study(name: FileName) -> Study:
    """The study with this id or name, or the one in this packed file."""
    if (path := as_path(name)).suffix == packs.SUFFIX or isinstance(name, PathLike):
        return Study(exchange.take_in(packs.read_bytes(path), str(path)).about.id)
    return Study(study_index.open_results(name).about.id)


def list_studies() -> pd.DataFrame:
    """A row for each study that `open_study` can open."""
    rows = [
        (a.id, a.title, a.design.task, a.design.kind, a.origin) for a in study_index.available()
    ]
    return pd.DataFrame(rows, columns=["study", "title", "task", "kind", "origin"])
