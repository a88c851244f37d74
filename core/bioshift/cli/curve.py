"""`bioshift curve`: how many annotated documents of the target is a source worth?"""

from typing import Annotated

import typer
from typer import Option

from bioshift.cli.output import AsJson
from bioshift.cli.train import (
    METHOD,
    SIZE,
    BatchSize,
    Cluster,
    Device,
    EntityModel,
    Gpus,
    KeepOverlap,
    MetricName,
    Name,
    Protocol,
    Rate,
    Recipe,
    Task,
    Threads,
)


def curve(
    context: typer.Context,
    source: Annotated[str, Option(help="The corpus to transfer from.")],
    target: Annotated[str, Option(help="The corpus to annotate.")],
    task: Task = "relations",
    model: Annotated[list[str] | None, Option(help="A model. Repeat it for more.")] = None,
    size: Annotated[
        list[int] | None,
        Option(help="Target documents, beside 0 and all. Repeat it. Default: 10, 50 and 200."),
    ] = None,
    name: Name = "",
    seeds: Annotated[int, Option(help="How many samples of documents to draw of each size.")] = 1,
    protocol: Protocol = "sound",
    recipe: Recipe = "standard",
    rule: Annotated[str | None, Option(help="Pairs: sentence, gu or xu.", **METHOD)] = None,
    score_on: Annotated[str, Option(help="test or dev.", **METHOD)] = "test",
    metric: MetricName = None,
    keep_overlap: KeepOverlap = False,
    entities: EntityModel = None,
    vectors: Annotated[str | None, Option(help="For lstm-ca and cnn-a.", **METHOD)] = None,
    epochs: Annotated[int | None, Option(help="Small samples get more.", **SIZE)] = None,
    lr: Rate = None,
    batch_size: BatchSize = None,
    max_train: Annotated[int | None, Option(help="Examples from the source.", **SIZE)] = None,
    max_test: Annotated[int | None, Option(help="Examples to score on.", **SIZE)] = None,
    device: Device = "auto",
    threads: Threads = None,
    cluster: Cluster = None,
    gpus: Gpus = None,
    as_json: AsJson = False,
) -> None:
    """Train on ever more of a target's documents, with and without a source."""
    from bioshift.cli.working import work
    from bioshift.studies.design import Design
    from bioshift.studies.plan import plan
    from bioshift.worker.machine import Machine

    asked = {key: value for key, value in context.params.items() if hasattr(Design, key)}
    asked |= {"models": tuple(model or ()), "sizes": tuple(size) if size else None}
    design = Design("curve", corpora=(source, target), **asked)
    work(lambda: plan(design), Machine(device, threads, cluster, gpus), as_json)
