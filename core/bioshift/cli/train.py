"""The commands that make a study and work on it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from bioshift.cli.output import AsJson

METHOD, SIZE, MACHINE = (
    {"rich_help_panel": panel} for panel in ("Method", "Size and settings", "Machine")
)
Device = Annotated[str, Option(help="auto, cpu, mps, cuda or cuda:N.", **MACHINE)]
Threads = Annotated[int | None, Option(min=1, help="CPU threads for each worker.", **MACHINE)]
Cluster = Annotated[str | None, Option(help="local:N, or a Dask scheduler's address.", **MACHINE)]
Gpus = Annotated[int | None, Option(min=1, help="Use this many GPUs, a run on each.", **MACHINE)]
Task = Annotated[str, Option(help="relations, typed-relations, document-relations or entities.")]
Name = Annotated[str, Option(help="A name for the study.")]
Protocol = Annotated[str, Option(help="sound or paper.", **METHOD)]
Recipe = Annotated[str, Option(help="standard, fast or transfer.", **METHOD)]
Rate = Annotated[float | None, Option(help="The learning rate.", **SIZE)]
BatchSize = Annotated[int | None, Option(help="Examples in a step.", **SIZE)]
MetricName = Annotated[
    str | None, Option(help="The score that leads, such as positive_f1 or auc.", **METHOD)
]
KeepOverlap = Annotated[
    bool, Option("--keep-overlap", help="Also score test documents that were trained on.", **METHOD)
]
EntityModel = Annotated[
    str | None, Option(help="For relations: also score from raw text, with this model.", **METHOD)
]
StudyName = Annotated[str, typer.Argument(help="A study's id or name.")]


def new_study(
    context: typer.Context,
    corpus: Annotated[list[str], Option(help="A corpus's name. Repeat it for more.")],
    task: Task = "relations",
    model: Annotated[
        list[str] | None,
        Option(help="A short name, Hub id, folder or FILE.py:Class. Repeat it for more."),
    ] = None,
    target: Annotated[
        list[str] | None,
        Option(
            help="For transfer: a corpus to score whole and never train on. Repeat it for more."
        ),
    ] = None,
    name: Name = "",
    pooled: Annotated[
        bool, Option("--pooled", help="For transfer: also train on all corpora but the target.")
    ] = False,
    folds: Annotated[int, Option(help="For crossval and --score-on all: how many folds.")] = 5,
    seeds: Annotated[int, Option(help="How many times to repeat each run.")] = 1,
    protocol: Protocol = "sound",
    recipe: Recipe = "standard",
    rule: Annotated[
        str | None, Option(help="Pairs to study: sentence, gu or xu.", **METHOD)
    ] = None,
    score_on: Annotated[str, Option(help="For transfer: test, dev or all.", **METHOD)] = "test",
    metric: MetricName = None,
    keep_overlap: KeepOverlap = False,
    entities: EntityModel = None,
    vectors: Annotated[
        str | None, Option(help="For lstm-ca and cnn-a: an encoder or a word2vec file.", **METHOD)
    ] = None,
    epochs: Annotated[int | None, Option(help="Skips crossval's early stopping.", **SIZE)] = None,
    lr: Rate = None,
    batch_size: BatchSize = None,
    max_train: Annotated[int | None, Option(help="Examples from each source.", **SIZE)] = None,
    max_test: Annotated[int | None, Option(help="Examples from each target.", **SIZE)] = None,
    device: Device = "auto",
    threads: Threads = None,
    cluster: Cluster = None,
    gpus: Gpus = None,
    as_json: AsJson = False,
) -> None:
    from bioshift.cli.working import work
    from bioshift.studies.design import Design
    from bioshift.studies.plan import plan
    from bioshift.worker.machine import Machine

    asked = {key: value for key, value in context.params.items() if hasattr(Design, key)}
    asked |= {"models": tuple(model or ()), "targets": tuple(target or ())}
    design = Design(context.command.name or "", corpora=tuple(corpus), **asked)
    work(lambda: plan(design), Machine(device, threads, cluster, gpus), as_json)


def run(
    file: Annotated[Path, typer.Argument(help="A study file in TOML.")],
    device: Device = "auto",
    threads: Threads = None,
    cluster: Cluster = None,
    gpus: Gpus = None,
    as_json: AsJson = False,
) -> None:
    """Run the study that a file describes."""
    from bioshift.cli.working import work
    from bioshift.studies.export import plan_file
    from bioshift.worker.machine import Machine

    work(lambda: plan_file(file), Machine(device, threads, cluster, gpus), as_json)


def resume(
    study: StudyName,
    device: Device = "auto",
    threads: Threads = None,
    cluster: Cluster = None,
    gpus: Gpus = None,
    as_json: AsJson = False,
) -> None:
    """Finish an interrupted study, and try its failed runs again."""
    from bioshift.cli.working import work
    from bioshift.studies.pinning import pinned
    from bioshift.studies.study import load
    from bioshift.worker.machine import Machine

    work(lambda: pinned(load(study)), Machine(device, threads, cluster, gpus), as_json)
