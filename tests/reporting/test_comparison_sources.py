"""Where the scores of a comparison come from: a study, a paper or a file."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest
from scipy import stats
from stored_studies import add_corpus, finish, planned

from bioshift.errors import UserError
from bioshift.reporting import study_index
from bioshift.reporting.compare.comparison import compare
from bioshift.reporting.compare.opening import from_results, open_scores
from bioshift.reporting.compare.tables import score_table
from bioshift.reporting.tables import to_csv
from bioshift.scoring.results import CorpusFacts
from bioshift.stats.advice import Obstacle

ERRORS = {"good": 0.05, "poor": 0.5, "dictionary": 0.3, "types-distance": 0.3}


def error(cell):
    return ERRORS[cell.model]


def crossval(task="entities"):
    add_corpus("a")
    return planned("a", task=task, kind="crossval", models=["good", "poor"])


def bioshift(*arguments):
    command = [sys.executable, "-m", "bioshift", "compare", *map(str, arguments)]
    like_a_windows_pipe = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=like_a_windows_pipe)


def test_a_cross_validation_is_tested_on_the_chosen_score():
    study = finish(crossval(), error=error)
    strict, overlap = open_scores(study.id), open_scores(study.id, "overlap")
    assert (strict.measure, overlap.measure) == ("strict span F1", "overlap F1")
    assert (overlap.means > strict.means).all()
    assert strict.seconds.to_dict() == {"good": 2.5, "poor": 2.5}
    found = compare(strict).recommendation
    assert (found.model, found.beaten) == ("good", ["poor"])
    with pytest.raises(UserError, match="Choose strict or overlap"):
        open_scores(study.id, "subword")


def test_an_unfinished_study_says_what_it_lacks():
    study = crossval()
    assert compare(open_scores(study.id)).recommendation is Obstacle.NO_SCORES
    finish(study, study.cells[:-1], error)
    comparison = compare(open_scores(study.id))
    assert comparison.fold_pairs["n"][0] == 4
    assert comparison.scores.missing().folds == {("poor", "a"): (4, 5)}


@pytest.mark.slow
def test_an_added_baseline_stays_out_of_the_tests_but_is_not_hidden():
    study = finish(crossval("relations"), error=error)
    scores = open_scores(study.id)
    assert scores.models == ["good", "poor"]
    assert compare(scores).notes[0].endswith("above that of poor.")
    assert "types-distance" in open_scores(study.id, baseline=True).models


def test_folds_by_sentence_are_pointed_out():
    results = study_index.open_results(finish(crossval(), error=error).id)
    assert from_results(results).remarks == ()
    loose = msgspec.structs.replace(
        results.about, corpora={"a": CorpusFacts("social", has_documents=False)}
    )
    (remark,) = from_results(replace(results, about=loose)).remarks
    assert "no documents to fold by in a" in remark


def test_a_transfer_study_gives_its_diagonal():
    scores = open_scores("paper-relations")
    assert scores.means[["LSTM+CA", "BioBERT"]].tolist() == pytest.approx([0.8105, 0.8605])
    assert not scores.has_folds


@pytest.fixture
def table_3(tmp_path):
    """The page's own download, read back as a table from elsewhere."""
    (tmp_path / "table.csv").write_bytes(to_csv(score_table(open_scores("paper-entities"))))
    return tmp_path / "table.csv"


@pytest.mark.slow
def test_the_command_prints_all_pairs_as_json(table_3):
    answer = json.loads(bioshift(table_3, "--json").stdout)
    table = open_scores("paper-entities").table
    assert answer["friedman_p"] == pytest.approx(stats.friedmanchisquare(*table.T.values).pvalue)
    assert len(answer["pairs"]) == 36
    (pair,) = (p for p in answer["pairs"] if (p["a"], p["b"]) == ("bert", "bertweet"))
    assert (pair["p"], pair["p_holm"], pair["winner"]) == (2 / 512, 36 * 2 / 512, None)


@pytest.mark.slow
def test_the_command_prints_for_people(table_3):
    printed = bioshift(table_3, "--reference", "BERT", "--without", "biobert").stdout
    assert "among the 8 models over 9 corpora" in printed
    assert "of 7 comparisons, bert is better in 1; 6 are undecided" in printed
    (row,) = (line for line in printed.splitlines() if line.endswith("bert is better"))
    assert row.split()[0] == "bertweet" and "−78.79 to −44.79" in row


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.csv"], "no file at gone.csv"),
        (["gone"], "no study 'gone'"),
        (["paper-entities", "strict"], "Its only score is subword F1"),
    ],
)
def test_a_wrong_source_names_its_cause(arguments, message):
    with pytest.raises(UserError, match=message):
        open_scores(*arguments)
