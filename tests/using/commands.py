import json

from typer.testing import CliRunner

from bioshift.cli import app


def bioshift(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
