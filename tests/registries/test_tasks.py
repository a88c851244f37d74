"""What every task in `TASKS` must do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bioshift.corpora import library
from bioshift.models import specs
from bioshift.models.base import Prediction
from bioshift.models.names import ModelName
from bioshift.studies.corrections import CORRECTIONS
from bioshift.studies.kinds import KINDS
from bioshift.tasks import TASKS
from bioshift.tasks.entities import tagging
from bioshift.tasks.examples import of_subset
from bioshift.tasks.inspector import EXAMPLE_COLUMNS, OUTCOMES
from bioshift.tasks.scorer import OF_TYPE, Evaluation
from bioshift.tasks.subsets import Subset
from bioshift.tasks.words import ranges


def gold_tags(data):
    tags = tagging.to_tags(data.spans, types_of(data), len(data.words.codes))
    return tags[ranges(data.table["first"], data.table["stop"])]


# A new task adds a line: the output of a model that is always right.
PERFECT = {"relations": lambda data: data.table.gold.to_numpy(float), "entities": gold_tags}
PERFECT |= dict.fromkeys(("typed-relations", "document-relations"), PERFECT["relations"])


@pytest.fixture(params=TASKS)
def task(request):
    return TASKS[request.param]


@pytest.fixture
def subset(task):
    corpus = library.info("notes")
    return task.subset(corpus, Subset(corpus.id, ("test",)), paper=False, rule=None)


@pytest.fixture
def data(task, subset):
    return of_subset(task, subset)[0]


def types_of(data):
    return sorted({name for names in data.types for name in names})


def with_mistakes(values):
    chance = np.random.default_rng(0)
    return np.where(chance.random(len(values)) < 0.3, chance.permutation(values), values)


@pytest.fixture
def evaluated(task, subset, data, tmp_path):
    """Stores a model's output as an encoder's would be, with one subword to a word."""

    def evaluation(values):
        types, output = types_of(data), Prediction(values, None, np.ones(len(values), int), values)
        seen = set(sorted(task.training_mentions(data))[::2])
        tables = task.gold_tables(data, output, types, seen)
        for name, table in (tables | {"predictions": task.decode(data, values, types)}).items():
            table.to_parquet(tmp_path / f"{name}.parquet")
        same, documents = {name: name for name in types}, of_subset(task, subset)[1]
        return Evaluation(tmp_path, subset, documents, True, True, same, same, True)

    return evaluation


def test_it_names_only_what_exists(task):
    assert TASKS[task.name] is task
    for name in (task.baseline, *task.quick.models, *task.paper.models):
        assert name in specs.short_names(task.name)
        assert specs.of_name(ModelName.parse(name)).can_do(task.name)
    assert {task.quick.kind, task.paper.kind} <= {"", *KINDS}
    assert set(task.corrections) <= set(CORRECTIONS)
    assert task.scorer.companion in ("", *task.scorer.metrics)
    assert all((task.title, task.short_title, task.description, task.example, task.positive))
    assert task.scorer.method and task.scorer.measure


def test_examples_lie_in_their_documents_and_subset(task, subset, data):
    documents = library.load(subset.corpus).documents
    assert {documents[index].split for index in data.table.document} == {"test"}
    starts, ends = data.words.offsets(data.table.document, data.table["first"], data.table["stop"])
    assert (starts.tolist(), ends.tolist()) == (data.table.start.tolist(), data.table.end.tolist())


def test_the_gold_labels_score_exactly_one(task, data, evaluated):
    values = PERFECT[task.name](data)
    measured = task.scorer.measured(evaluated(values))
    scores = {name: tally.total() for name, tally in measured.tallies.items()}
    assert scores == dict.fromkeys(scores, 1)
    assert {row["f1"] for row in measured.classes} == {1}
    assert task.dev_score(data, task.decode(data, values, types_of(data))) == 1
    assert task.scorer.why_unscored(measured.tallies["f1"].counts.sum(axis=0)) == ""


def test_a_model_that_finds_nothing_is_told_apart(task, data, evaluated):
    values = task.constant(data, positive=False)
    assert task.dev_score(data, task.decode(data, values, types_of(data))) == 0
    assert task.scorer.measured(evaluated(values)).facts["one_class"]


def test_counts_add_up_over_documents(task, data, evaluated):
    whole = evaluated(with_mistakes(PERFECT[task.name](data)))
    tallies = task.scorer.measured(whole).tallies
    assert 0 < tallies["f1"].total() < 1
    assert tallies["f1"].total() == task.scorer.f1(tallies["f1"].counts.sum(axis=0))
    for half in (slice(0, None, 2), slice(1, None, 2)):
        alone = task.scorer.measured(replace(whole, documents=whole.documents[half])).tallies
        weights = np.zeros((1, len(whole.documents)), np.float32)
        weights[0, half] = 1
        for name, tally in tallies.items():
            if name == "auc":  # its sums are of ranks among all the documents
                continue
            assert alone[name].counts.tolist() == tally.counts[half].tolist(), name
            assert tally.resampled(weights)[0] == pytest.approx(alone[name].total()), name


def test_it_returns_the_metrics_and_facts_that_it_declares(task, data, evaluated):
    scorer, evaluation = task.scorer, evaluated(with_mistakes(PERFECT[task.name](data)))
    measured = scorer.measured(evaluation)
    returned = {name for name in (*measured.tallies, *measured.facts) if OF_TYPE not in name}
    assert returned - {"one_class"} == {
        *scorer.facts,
        *(k for k, m in scorer.metrics.items() if not m.needs_entities),
    }
    target = scorer.describe_target(evaluation)
    assert target.keys() == scorer.target_facts.keys()
    for name, kind in {**scorer.facts, **scorer.target_facts}.items():
        assert type(np.asarray((measured.facts | target)[name]).item()) is kind, name
    assert list(scorer.rows(evaluation)) == ["document", *scorer.prediction_columns]


def test_the_items_that_it_lists_are_those_that_it_counts(task, data, evaluated):
    if not task.inspector:
        pytest.skip("it lists none")
    evaluation = evaluated(with_mistakes(PERFECT[task.name](data)))
    items = task.inspector.items(evaluation)
    totals = task.scorer.measured(evaluation).tallies["f1"].counts.sum(axis=0).tolist()
    assert [(items.outcome == outcome).sum() for outcome in OUTCOMES[: len(totals)]] == totals
    assert set(EXAMPLE_COLUMNS) <= set(items)


def test_unlabelled_examples_hold_no_label(task, subset, data):
    """They are the same whatever the corpus annotates beyond what the task is given."""
    corpus = library.load(subset.corpus)
    erased = {"relations": [], "concept_relations": []}
    erased |= {} if task.relates_mentions else {"mentions": []}
    bare = replace(corpus, documents=[replace(d, **erased) for d in corpus.documents])
    ours, blind = (task.examples(each, data.words, subset) for each in (corpus, bare))
    assert task.missing_class(blind) and not task.missing_class(ours)
    ours, blind = task.unlabelled(ours), task.unlabelled(blind)
    pd.testing.assert_frame_equal(ours.table, blind.table)
    assert ours.spans.empty and not task.training_mentions(ours)
