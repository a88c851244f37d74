"""The examples in the docs, a user's own architecture, and a user's own predictions."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import f1_score
from stored_studies import add_corpus, finish, planned
from typer.testing import CliRunner

import bioshift
from bioshift.cli import app
from bioshift.studies import study as studies
from bioshift.studies.design import Design
from bioshift.studies.plan import plan

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(page):
    """An example that starts with a file's name is saved under it."""
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL):
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
        else:
            exec(code, names)
    return names


@pytest.mark.slow
def test_importing_is_light():
    code = "import bioshift, sys; print({'pandas', 'numpy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.slow
def test_every_import_in_the_docs_resolves():
    pages = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    statement = r"^ *((?:from bioshift\S* import (?:\([^)]*\)|.*))|import bioshift.*)"
    found = re.findall(statement, pages, re.MULTILINE)
    assert "from bioshift.worker.apply import predict" in found
    exec("\n".join(found), {})


@pytest.mark.slow
def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = run_examples("python.md")
    near = made["rows"].query("source == 'sample-notes' and target == 'sample-abstracts'")
    assert made["both"].matrix("near").loc["sample-notes", "sample-abstracts"] == pytest.approx(
        f1_score(near.gold, near.predicted, average="macro")
    )
    assert len(made["pairs"]) and set(made["pairs"].head_text) <= set(made["mentions"].text)

    own = made["own"]
    means = own.means.set_index("model")
    assert (means.auc > 0.5).all() and means.distance["bag.py:Bag"] == 0
    assert "Nearness is an architecture of our own." in own.methods
    assert "Bag is an architecture of our own, trained with Adam for 6 epochs" in own.methods
    design = studies.load(own.id).design
    Path("nearness.py").write_text("raise SystemExit")
    changed = set(plan(design).runs) ^ set(studies.load(own.id).runs)
    assert len(changed) == 2
    options = {"entities": made["tagger"], "model": "nearness.py:Nearness"}
    assert len(own.predict(made["text"], **options))  # from the copy that was trained

    shared = run_examples("sharing.md")
    pd.testing.assert_frame_equal(shared["theirs"].matrix(), made["study"].matrix())
    assert "at most 300 pairs" in Path("study.html").read_text(encoding="utf-8")


def test_a_model_that_could_not_be_loaded_again_is_refused(tmp_path):
    from bioshift.worker import trained

    add_corpus("a")
    file = tmp_path / "forgetful.py"
    file.write_text("from bioshift.models.base import Model\nclass M(Model):\n def fit(*_): ...")
    for kind, cause in (("M", "lacks predict, save, load"), ("N", "defines no class N")):
        *_, run = plan(Design(corpora=("a",), models=(f"{file}:{kind}",))).runs.values()
        with pytest.raises(bioshift.UserError, match=cause):
            trained.train(run, None, None)


def stored(**settings):
    add_corpus("a")
    add_corpus("b", domain="clinical")
    return bioshift.open_study(finish(planned("a", "b", models=["x"], **settings)).id)


@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("settings", [{}, {"kind": "crossval", "folds": 2}])
def test_our_own_predictions_get_our_own_scores(task, settings, tmp_path):
    study, file = stored(task=task, **settings), tmp_path / "theirs.csv"
    rows = study.predictions().sample(frac=1, random_state=0).rename(columns=str.upper)
    rows.to_csv(file, sep=";", decimal=",", index=False)
    said = CliRunner().invoke(app, ["score", study.id, str(file), "--json"], catch_exceptions=False)
    cells = bioshift.open_study(json.loads(said.stdout)["study"]).cells
    ours, theirs = (
        cells[cells.model == name].drop(columns=["model", "seconds", "distance"])
        for name in ("x", "x (given)")
    )
    pd.testing.assert_frame_equal(theirs.reset_index(drop=True), ours.reset_index(drop=True))


@pytest.mark.slow
def test_related_pairs_alone_in_either_order_for_one_cell(tmp_path):
    study = stored()
    rows = study.predictions().query("source == 'a' and target == 'b' and predicted == 1")
    swapped = rows.rename(
        columns=lambda c: re.sub("head|tail", "tail" if "head" in c else "head", c)
    )
    with pytest.warns(UserWarning) as caught:
        both = study.score(swapped, "mine")
    said = " ".join(str(warning.message) for warning in caught)
    assert "Only related pairs were listed" in said and "3 cells of the study have no row" in said
    assert both.matrix("mine").to_dict() == {"b": {"a": study.matrix("x").loc["a", "b"]}}
    assert both.figure("mine").data[1].z.shape[1] == 1  # the baselines of that target alone
    assert "Ranking" in both.tables()


def test_unsound_predictions_are_refused_and_nothing_is_stored():
    study = stored()
    rows = study.predictions()
    faults = {
        "no column 'document'": rows.drop(columns="document"),
        "Row 0 has 'z' as its document": rows.assign(document="z"),
        "'2' as its predicted": rows.assign(predicted=2),
        "'c' as its target": rows.assign(target="c"),
        "no such finished cell": rows.assign(seed=1),
        "lack 1 of the candidate": rows.iloc[1:],
        "candidate pairs. Offsets": rows.assign(head_end=rows.head_end - 1),
    }
    for cause, faulty in faults.items():
        with pytest.raises(bioshift.UserError, match=cause):
            study.score(faulty)
    assert len(studies.stored()) == 1
