from pathlib import PurePosixPath

import pytest
from corpora.writers import workbook

from bioshift.corpora.files import File
from bioshift.corpora.tables import parse_integer, parse_number, read_table
from bioshift.errors import UserError

UNTIDY = {
    "clean": ("model,a,b\nx,0.8,0.9\ny,0.7,0.6\n", [2, 3]),
    "decimal commas": ("model;a;b\r\nx;0,8;0,9\r\ny;0,7;0,6\r\n", [2, 3]),
    "title": ("Scores, final\nExported,2024\n\nmodel,a,b\nx,0.8,0.9\n,,\ny,0.7,0.6\n", [5, 7]),
    "padded title": ("Scores;;;\n;model;a;b\n;x;0,8;0,9\n;y;0,7;0,6\n", [3, 4]),
    "hint": ("sep=;\nmodel;a;b\nx;0.8;0.9\ny;0.7;0.6", [3, 4]),
    "spaces": ('model, a, b\nx, "0,8", 0.9\ny, 0.7, 0.6\n', [2, 3]),
    "two headers": ("model\ta\tb\nx\t0.8\t0.9\nmodel\ta\tb\ny\t0.7\t0.6\n\nA note\n", [2, 4]),
    "workbook": (
        workbook({"S": [["T"], ["model", "a", "b"], ["x", 0.8, 0.9], ["y", 0.7, 0.6]]}),
        [3, 4],
    ),
}


def table_of(content):
    data = content if isinstance(content, bytes) else content.encode()
    return read_table(File(PurePosixPath("t.csv"), data))


@pytest.mark.parametrize("name", UNTIDY)
def test_untidy_tables_give_the_clean_one_with_their_own_lines(name):
    content, lines = UNTIDY[name]
    table = table_of(content)
    assert list(table.index) == lines
    assert list(table["model"]) == ["x", "y"]
    assert table[["a", "b"]].map(parse_number).to_numpy().tolist() == [[0.8, 0.9], [0.7, 0.6]]


@pytest.mark.parametrize("row", ['y,"open,2', "y,one, two,2"])
def test_an_ambiguous_row_is_refused_by_its_line(row):
    with pytest.raises(UserError, match=r"t\.csv, line 3"):
        table_of(f"model,a,b\nx,1,2\n{row}\nz,1,2\n")


def test_numbers():
    cells = ["0,85", " −1.5 ", "1,234", "1.234,5", "1 234.5", "8e-1", "nan", "1,2,3", ""]
    assert list(map(parse_number, cells)) == [0.85, -1.5, 1.234, 1234.5, 1234.5, 0.8, *[None] * 3]
    cells = ["12", "12,0", "1,234", "1.234", "12.5", "1e999"]
    assert list(map(parse_integer, cells)) == [12, 12, 1234, 1234, None, None]
