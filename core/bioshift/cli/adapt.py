"""`bioshift adapt`: continue an encoder's pre-training."""

import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from bioshift.cli.output import AsJson, halves, print_json, print_notes
from bioshift.cli.predict import Columns, Format
from bioshift.cli.train import SIZE, Device, Threads

INTERRUPTED = 130


def adapt(
    model: Annotated[str, Option(help="The parent: a short name, Hub id, folder or adapted name.")],
    name: Annotated[str, Option(help="What to call the result; --model takes it afterwards.")],
    files: Annotated[
        list[Path] | None, typer.Argument(help="Plain text or corpus files, or folders.")
    ] = None,
    corpus: Annotated[list[str] | None, Option(help="A corpus's name. Repeat it for more.")] = None,
    split: Annotated[
        list[str] | None, Option(help="The corpora's splits to read. Default: train.")
    ] = None,
    epochs: Annotated[int, Option(help="Passes over the text.", **SIZE)] = 3,
    lr: Annotated[float | None, Option(help="The learning rate.", **SIZE)] = None,
    batch_size: Annotated[int, Option(help="Rows of up to 128 subwords in a step.", **SIZE)] = 16,
    seed: Annotated[int, Option(help="Decides the masks and the order.", **SIZE)] = 0,
    format_name: Format = "",
    columns: Columns = None,
    device: Device = "auto",
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Continue an encoder's masked-language-model training on your own text."""
    from rich.console import Console
    from rich.progress import Progress

    from bioshift.corpora.reading import Options
    from bioshift.worker import adapt as adapting
    from bioshift.worker.machine import Machine

    options = Options(format_name, dict(halves(columns, "--column", "text=body")))
    text = adapting.text_of(corpus or (), files or (), split or ("train",), options)
    print_notes(text.problems)
    settings = adapting.AdaptSettings(epochs, lr, batch_size, seed)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
    console = Console(stderr=True, highlight=False)
    printed: list[float] = []
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Adapting", total=1)

        def report(fraction: float, losses: list[float]) -> None:
            progress.update(bar, completed=fraction)
            for loss in losses[len(printed) :]:
                printed.append(loss)
                console.print(f"Epoch {len(printed)} of {epochs}: loss {loss:.3f}")

        try:
            record = adapting.adapt(model, text, name, settings, Machine(device, threads), report)
        except KeyboardInterrupt:
            console.print("Stopped. The same command goes on from the last finished epoch.")
            raise typer.Exit(INTERRUPTED) from None
    if as_json:
        print_json(record | {"problems": text.problems})
        return
    done = "was already adapted" if record["cached"] else "is adapted"
    print(f"{name} {done} from {model} on {record['words']:,} words, in {record['folder']}.")
    print(
        f"To see whether that paid: bioshift crossval --model {name} --model {model} --corpus ..."
    )
