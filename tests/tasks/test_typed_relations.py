"""Typed relations, against scikit-learn and against sets of the files' own relations."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from made_up_relations import cell, rows_of, run, set_f1, typed_corpus
from sklearn import metrics
from typer.testing import CliRunner

import bioshift
from bioshift.cli import app
from bioshift.errors import UserError
from bioshift.inspection import buckets, cases, neighbours
from bioshift.models.heads.masked_pairs import masked
from bioshift.reporting.sections.confusion import confusion_table
from bioshift.reporting.study_index import open_results
from bioshift.studies.study import load
from bioshift.tasks import TASKS, examples

TASK, TYPES = "typed-relations", ["binds", "boosts"]


def claim(document, head, tail, label):
    return document, (head, tail) if label == "boosts" else frozenset((head, tail)), label


def claims(rows, column="predicted"):
    return {
        claim(
            r.document, (r.head_start, r.head_end), (r.tail_start, r.tail_end), getattr(r, column)
        )
        for r in rows[rows[column] != "none"].itertuples()
    }


@pytest.fixture
def truths(tmp_path):
    return typed_corpus(tmp_path, "a")


def test_scores_count_every_annotated_relation_and_its_direction(truths):
    study = run(TASK, "a")
    rows, found = study.predictions(), cell(study, "a")
    gold = {claim(*truth) for truth in truths if truth.document in set(rows.document)}
    assert claims(rows, "gold") == gold
    assert rows.candidate.sum() == 20 * 4 and (rows.candidate == 0).sum() > 5
    assert 0.5 < found.f1 == pytest.approx(set_f1(gold, claims(rows)))
    for average, score in (("micro", found.f1), ("macro", found.macro_f1)):
        expected = metrics.f1_score(rows.gold, rows.predicted, labels=TYPES, average=average)
        assert score == pytest.approx(expected)
    untyped = [{(d, frozenset(ends)) for d, ends, _ in each} for each in (gold, claims(rows))]
    assert found.positive_f1 == pytest.approx(set_f1(*untyped))

    results = open_results(study.id)
    expected = metrics.confusion_matrix(rows.gold, rows.predicted, labels=[*TYPES, "none"])
    assert confusion_table(results, "linear", "a", "a").to_numpy().tolist() == expected.tolist()
    by_type = results.classes.query("model == 'linear' and not shared").set_index("label").f1
    expected = metrics.f1_score(rows.gold, rows.predicted, labels=TYPES, average=None)
    assert by_type[TYPES].tolist() == pytest.approx(expected.tolist())


def test_a_relation_that_is_found_backwards_is_wrong(truths):
    study = run(TASK, "a")
    tested = [t for t in truths if t.document in set(study.predictions().document)]
    columns = ["document", "head_start", "head_end", "tail_start", "tail_end", "predicted"]

    def scored(name, step):
        ends = [(t.document, *sum((t.head, t.tail)[::step], ()), t.label) for t in tested]
        with pytest.warns(UserWarning):
            return cell(study.score(pd.DataFrame(ends, columns=columns), name), "a", model=name)

    assert scored("right", 1).f1 == 1
    backwards = scored("backwards", -1)
    assert backwards.f1 == pytest.approx(sum(t.label == "binds" for t in tested) / len(tested))
    assert backwards.positive_f1 == 1


def test_types_are_mapped_across_corpora_by_command(truths, tmp_path):
    typed_corpus(tmp_path, "b", 1, names={"boosts": "UP", "binds": "ON"})
    study = run(TASK, "a", "b")
    assert cell(study, "a", "b").reason == "no shared relation type"

    mapped = CliRunner().invoke(app, "corpus map b --relation-type up=boosts --json")
    assert json.loads(mapped.output)["relation_types"] == {"ON": "on", "UP": "boosts"}
    rows, own = rows_of(study, "a", "b"), rows_of(study, "b")
    assert set(rows.gold) == set(rows.predicted) == {"boosts", "none"}
    found = cell(study, "a", "b")
    assert found.f1 == pytest.approx(set_f1(claims(rows, "gold"), claims(rows)))
    expected = metrics.f1_score(own.gold, own.predicted, labels=["UP"], average="micro")
    assert found.own_f1 == pytest.approx(expected)
    with pytest.raises(UserError, match="no relation type 'DOWN'"):
        bioshift.map_types("b", relation_types={"DOWN": "boosts"})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_its_own_predictions_score_the_same_as_an_external_system(truths, tmp_path):
    typed_corpus(tmp_path, "b", 1, names={"boosts": "UP"})
    bioshift.map_types("b", relation_types={"UP": "boosts"})
    study = run(TASK, "a", "b", pooled=True)
    cells = study.score(study.predictions(), "copy").cells
    ours, copy = (cells[cells.model == name].f1.tolist() for name in ("linear", "copy"))
    assert copy == ours and min(ours) > 0.5


def test_errors_list_what_the_score_counts(truths):
    study = load(run(TASK, "a").id)
    case = cases.open_case(study, study.cells[-1])
    assert case.score(case.counts()[0]) == cell(bioshift.open_study(study.id), "a").f1
    assert {"no candidate", "wrong type"} <= set(case.items.slip)
    examples = case.inspector.examples(case.items)
    for passage in cases.passages(case, examples):
        assert all(passage.text[m.start : m.end].isalpha() for m in passage.marks)
    assert neighbours.by_words(case, examples.iloc[0])
    for by in case.inspector.buckets:
        assert buckets.bucket_scores(case, by).missed.sum() == case.counts()[0, 2]


def test_predict_puts_the_head_of_a_directed_relation_first(truths, tmp_path):
    text = "In trial 5, alazole is raised by betomab."
    spans = [{"start": a, "end": a + 7, "label": "Drug"} for a in (12, 33)]
    (tmp_path / "new.jsonl").write_text(json.dumps({"id": "n", "text": text, "spans": spans}))
    study, output = run(TASK, "a"), tmp_path / "found.jsonl"
    (row,) = study.predict(files=tmp_path / "new.jsonl").itertuples()
    assert (row.head_text, row.predicted, row.tail_text) == ("betomab", "boosts", "alazole")
    CliRunner().invoke(app, ["predict", study.id, str(tmp_path / "new.jsonl"), "-o", str(output)])
    (relation,) = json.loads(output.read_text())["relations"]
    assert (relation["head"], relation["label"], relation["tail"]) == (1, "boosts", 0)


@pytest.mark.parametrize("kind", ["transfer", "crossval", "curve"])
def test_every_kind_of_study_packs_and_reports(truths, tmp_path, kind):
    typed_corpus(tmp_path, "b", 1)
    study = run(TASK, "a", "b", kind=kind, folds=2, entities="dictionary")
    study.pack(tmp_path / "study.bioshift", maps="none")
    packed = bioshift.open_study(tmp_path / "study.bioshift")
    assert packed.findings == study.findings
    assert packed.cells.end_to_end_f1.tolist() == study.cells.end_to_end_f1.tolist()
    assert packed.figures() and packed.tables()


def test_an_encoder_reads_types_in_the_place_of_names(truths):
    data = examples.of_corpus(TASKS[TASK], bioshift.load_corpus("a"))
    hidden = masked(examples.concatenate([data, data]))
    words = np.array(hidden.words.vocabulary)[hidden.words.codes]
    for row in hidden.table.itertuples():
        text = "".join(words[row.first : row.stop]).strip()
        assert re.fullmatch(r"In trial \d+, drug [a-z ]+ drug\.", text)
        assert words[row.head_first : row.head_stop].tolist() == [" drug"]


def test_a_direction_that_only_the_target_has_is_not_scored(tmp_path):
    for seed, name in enumerate("ab"):
        typed_corpus(tmp_path, name, seed)
    lines = [json.loads(line) for line in (tmp_path / "b.jsonl").read_text().splitlines()]
    for line in lines:  # every relation holds both ways
        line["relations"] += [r | {"head": r["tail"], "tail": r["head"]} for r in line["relations"]]
    (tmp_path / "both.jsonl").write_text("\n".join(map(json.dumps, lines)))
    bioshift.add_corpus(tmp_path / "both.jsonl", "both")
    for command in ("schema a --directed=", "schema both --directed boosts"):
        assert CliRunner().invoke(app, f"corpus {command}").exit_code == 0
    once, twice = (cell(run(TASK, "a", targets=(name,)), "a", name) for name in ("b", "both"))
    assert once.f1 == twice.f1 > 0.5


def test_a_type_that_reads_as_no_relation_is_refused(tmp_path):
    typed_corpus(tmp_path, "a", names={"binds": "none"})
    with pytest.raises(UserError, match="reads as no relation"):
        run(TASK, "a")


def test_a_cell_with_no_candidate_is_written_whole(truths, tmp_path):
    text = (tmp_path / "a.jsonl").read_text()
    for ending in ("zole", "pril", "mab"):
        text = text.replace(ending, ending[::-1])
    (tmp_path / "new.jsonl").write_text(text.replace("trial", "study"))
    bioshift.add_corpus(tmp_path / "new.jsonl", "new")
    study, file = run(TASK, "a", targets=("new",), entities="dictionary"), tmp_path / "rows.csv"
    CliRunner().invoke(app, ["predictions", study.id, "--end-to-end", "-o", str(file)])
    assert cell(study, "a", "new").end_to_end_f1 == 0 and b"\0" not in file.read_bytes()
    assert pd.read_csv(file).gold.tolist() == study.predictions(end_to_end=True).gold.tolist()
    assert len(study.predict("Here alazole raises betomab.", entities=study)) == 1
