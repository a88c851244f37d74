"""A paragraph for a paper's methods section, from a study's own settings and records."""

from bioshift.models.recipes import RECIPES, STANDARD
from bioshift.models.specs import SPECS
from bioshift.scoring.bootstrap import RESAMPLES
from bioshift.scoring.results import CorpusUse, ModelFacts, Results
from bioshift.wording import all_listed, counted, plural, sentences


def paragraph(results: Results) -> str:
    about, design = results.about, results.about.design
    if not (provenance := about.provenance):
        return f"Nothing was trained. The scores are as printed in {about.citation}."
    rules = {name: use.rule for name, use in provenance.corpora.items()}
    corpora = [
        _cited(results, n, use) for n, use in provenance.corpora.items() if n in about.corpora
    ]
    return sentences(
        f"We studied {results.task.description} on {counted(len(corpora), 'corpus')}: "
        f"{all_listed(corpora)}.",
        results.task.describe_examples(design.is_paper, rules),
        _splits(results),
        _sampling(results),
        *(_model(name, facts) for name, facts in provenance.models.items()),
        _scoring(results),
        _raw_text(results),
        _tests(results),
        provenance.hardware
        and f"Models were trained on {all_listed(provenance.hardware)}, with "
        f"{all_listed(provenance.software)}.",
        results.unfinished
        and f"{results.unfinished} of {len(results.cells)} cells were unfinished and left out.",
    )


def _cited(results: Results, name: str, use: CorpusUse) -> str:
    facts = results.about.corpora[name]
    size = counted(sum(use.documents.values()), "document" if facts.has_documents else "sentence")
    credit = "synthetic and model-labelled" if facts.synthetic else use.credit
    return f"{use.title or name} ({'; '.join(filter(None, [credit, size]))})"


def _splits(results: Results) -> str:
    design, dropped = results.about.design, int(results.targets.dropped.sum())
    loose = [name for name, facts in results.about.corpora.items() if not facts.has_documents]
    return sentences(
        results.kind.method(design, results.cells),
        loose and f"Sentences were the unit in {all_listed(loose)}, which mark no documents.",
        dropped
        and f"We left out of scoring {counted(dropped, 'document')} that a model had trained on.",
        design.keep_overlap
        and f"Test sets were scored untouched, with "
        f"{counted(int(results.targets.seen.sum()), 'document')} that a model had trained on.",
    )


def _sampling(results: Results) -> str:
    design, unit = results.about.design, plural(results.task.example)
    seeds = f"{'up to ' if results.unfinished else ''}{design.seeds} seeds"
    return sentences(
        design.max_train
        and f"Training used a random sample of at most {design.max_train:,} {unit} of each source.",
        design.max_test
        and f"Scoring used whole documents, up to about {design.max_test:,} {unit} of each target.",
        f"Scores are means over {seeds}." if design.seeds > 1 else "We used one seed.",
    )


def _model(name: str, facts: ModelFacts) -> str:
    source = facts.checkpoint + (f", revision {facts.revision[:8]}" if facts.revision else "")
    spec = SPECS.get(facts.architecture)  # a pack may come from a release that has more
    what = spec.description if spec else facts.architecture
    if facts.is_encoder:
        what += f" of {facts.layers} layers, {facts.width} wide ({source})"
        what += "" if facts.has_known_text else ", whose training text is unknown"
    elif facts.checkpoint:
        what += f" on frozen word vectors ({source})"
    if not facts.lr:
        return f"The model {name} is {what}."
    epochs = "the number of epochs that scored best on a development split"
    if facts.epochs and (facts.most_epochs or 0) > facts.epochs:
        epochs = f"{facts.epochs} to {facts.most_epochs} epochs (more for a smaller training set)"
    elif facts.epochs:
        epochs = counted(facts.epochs, "epoch")
    recipe = RECIPES.get(facts.recipe, STANDARD).description
    return (
        f"The model {name} is {what}, trained with Adam for {epochs} at a learning rate of "
        f"{facts.lr:g} in batches of {facts.batch_size}{recipe and f', {recipe}'}."
    )


def _scoring(results: Results) -> str:
    crosses = results.kind.is_matrix and len(results.corpora) > 1
    types = ", across corpora on the types that both annotate"
    has_intervals = not results.intervals.empty and results.intervals.low.notna().any()
    seeds = ", and allow for the spread of seeds" if results.about.design.seeds > 1 else ""
    return sentences(
        f"We report {results.task.scorer.method}"
        f"{types if crosses and results.task.maps_types else ''}.",
        results.lead != "f1" and f"Findings and tests use {results.measure}.",
        crosses and "A drop is measured from the same model trained on the target.",
        has_intervals
        and f"A cell's intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap "
        "resamples of the scored documents by group, which all models share.",
        has_intervals
        and len(results.gaps) > 1
        and "Intervals of the differences between cross-corpus means hold for all pairs of models "
        f"at once{seeds}.",
    )


def _raw_text(results: Results) -> str:
    provenance, name = results.about.provenance, results.about.design.entities
    if not (name and provenance and provenance.tagger):
        return ""
    return sentences(
        f"We also scored relations from raw text, with mentions found by {name}, trained on the "
        "same documents. A relation counted if both mentions had their exact offsets (strict), or "
        "overlapped them (relaxed).",
        _model(name, provenance.tagger).replace("The model", "The entity model", 1),
    )


def _tests(results: Results) -> str:
    tests = ["across corpora by Wilcoxon's signed-rank test"] if len(results.corpora) > 1 else []
    if results.kind.has_folds:
        tests.append("on each corpus by Nadeau and Bengio's corrected t-test")
    else:
        tests.append("on the test documents by a paired randomisation test that allows for seeds")
    if not tests or len(results.models) < 2 or not results.kind.compares_models:
        return ""
    return f"In-corpus scores were compared {all_listed(tests)}, two-sided, with Holm's correction."
