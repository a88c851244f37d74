"""What a page is made of. The dashboard, the report and the terminal each draw these.

Figures and tables are given as functions, and so are computed only if they are shown.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Finding(NamedTuple):
    sentence: str
    detail: str = ""  # a quieter line under it


class Heading(NamedTuple):
    text: str


class Note(NamedTuple):
    """Small print. An empty one is not drawn."""

    text: str


class Caution(NamedTuple):
    """What could change a reader's conclusion. With no lines, it is not drawn."""

    lines: Sequence[str]


class Table(NamedTuple):
    name: str  # unique on its page; it names the file, and the table in the API
    rows: Callable[[], "pd.DataFrame"]
    caption: str = ""
    formats: Mapping[str, str] | None = None  # by column, where one decimal will not do
    folded: bool = False  # detail: the dashboard shows it on demand, and the terminal never


class Chart(NamedTuple):
    name: str
    figure: Callable[[], "go.Figure"]
    caption: str = ""
    as_text: Callable[[], "pd.DataFrame"] | None = None  # takes its place in the terminal


class PageLink(NamedTuple):
    label: str
    page: str
    section: str


class Card(NamedTuple):
    question: str
    finding: Finding
    link: PageLink


class Columns(NamedTuple):
    """Two abreast, where there is room."""

    blocks: Sequence["Block"]


class Details(NamedTuple):
    """The dashboard shows these on demand."""

    title: str
    blocks: Sequence["Block"]


class Choice(NamedTuple):
    """The reader picks an option, and sees what `show` gives for it.

    The dashboard puts a leading finding above the picker, and leading choices beside it.
    """

    key: str  # in the dashboard's URL
    label: str
    options: Mapping[str, str]  # value -> title; there is at least one
    show: Callable[[str], Iterable["Block"]]
    default: str | None = None  # else the first
    buttons: bool = False  # in a row, and not in a list
    every: bool = False  # a report or terminal has every option, and not just the default
    waiting: str = ""  # said while a slow option is computed

    def fixed_options(self) -> list[str]:
        """The options to draw where the reader cannot ask for more, the default first."""
        first = self.default if self.default in self.options else next(iter(self.options))
        return list(dict.fromkeys([str(first), *(self.options if self.every else ())]))


class Widget(NamedTuple):
    """What only the dashboard can do, such as edit or wait. The page supplies it by name."""

    name: str
    arguments: tuple[Any, ...] = ()


Block: TypeAlias = (
    Finding
    | Heading
    | Note
    | Caution
    | Table
    | Chart
    | PageLink
    | Card
    | Columns
    | Details
    | Choice
    | Widget
)


def flattened(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks in reading order, with what lies inside choices and columns."""
    for block in blocks:
        if isinstance(block, Choice):
            for option in block.fixed_options():
                yield from flattened(block.show(option))
        elif isinstance(block, Columns | Details):
            yield from flattened(block.blocks)
        else:
            yield block
