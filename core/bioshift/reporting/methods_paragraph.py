"""A paragraph for a paper's methods section, from a study's own settings."""

from bioshift.reporting.findings import sentences
from bioshift.reporting.sections import curve
from bioshift.scoring.bootstrap import RESAMPLES
from bioshift.scoring.results import CorpusUse, ModelFacts, Provenance, Results
from bioshift.studies.design import Design
from bioshift.wording import counted

RULES = {
    "sentence": "any two mentions in one sentence whose types can be related",
    "gu": "chosen by Gu et al.'s rule (the nearest mentions of two entities)",
    "xu": "chosen by Xu et al.'s rule (under 1,000 characters and at most 3 mentions apart)",
}
RULES |= {f"listed {name}": f"those that the corpus lists, {rule}" for name, rule in RULES.items()}
RULES["listed sentence"] = "those that the corpus lists"
ARCHITECTURES = {
    "types-distance": "a logistic regression on the mentions' types and distance alone",
    "linear": "a logistic regression on the mentions' types, distance and nearby words",
    "dictionary": "a dictionary of the training mentions",
    "lstm-ca": "an LSTM with cross-attention",
    "cnn-a": "a convolutional network with attention",
    "own": "an architecture of our own",
    "given": "a system trained elsewhere, whose predictions were scored in the same way",
}
RECIPES = {
    "fast": "with its embeddings and lower layers frozen",
    "transfer": "with bioshift's transfer recipe, which also reads unlabelled text of each other "
    "corpus's training split",
}


def paragraph(results: Results) -> str:
    about = results.about
    if not (making := about.provenance):
        return f"Nothing was trained. The scores are as printed in {about.citation}."
    design = about.design
    return sentences(
        _task(results, making),
        _examples(design, making),
        _splits(results),
        _sampling(design),
        *(_model(name, facts) for name, facts in making.models.items()),
        _scoring(results),
        _tests(results),
        f"Models were trained on {_all(making.hardware)}, with {_all(making.software)}."
        * bool(making.hardware),
        f"{results.unfinished} of {len(results.cells)} evaluations were unfinished and left out."
        * bool(results.unfinished),
    )


def _all(names: list[str] | tuple[str, ...], comma: str = ", ") -> str:
    """Unlike a finding, methods name every one."""
    return f"{comma.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def _task(results: Results, making: Provenance) -> str:
    def cited(name: str, use: CorpusUse) -> str:
        synthetic = "synthetic and model-labelled" * results.about.corpora[name].synthetic
        facts = [synthetic or use.credit, f"{sum(use.documents.values()):,} documents"]
        if not results.about.corpora[name].has_documents:
            facts[1] = facts[1].replace("documents", "sentences")
        return f"{use.title or name} ({'; '.join(filter(None, facts))})"

    task = {"relations": "binary relation extraction between given mentions"}
    corpora = [cited(name, use) for name, use in making.corpora.items() if name in results.corpora]
    return (
        f"We studied {task.get(results.task, 'entity recognition')} on "
        f"{counted(len(corpora), 'corpus')}: {_all(corpora)}."
    )


def _examples(design: Design, making: Provenance) -> str:
    paper = design.protocol == "paper"
    if design.task == "entities":
        tags = "a type on every subword piece" if paper else "BIO tags on words"
        return f"Text was tagged a sentence at a time; encoders predicted {tags}."
    users: dict[str, list[str]] = {}
    for name, use in making.corpora.items():
        users.setdefault(RULES.get(use.rule, use.rule), []).append(name)
    rules = [rule + f" in {_all(names)}" * (len(users) > 1) for rule, names in users.items()]
    return sentences(
        f"Candidate pairs were {_all(rules)}.",
        "As in Alimova et al. (2021), every annotated pair was added whatever its distance, and "
        "encoders read type placeholders for the mentions." * paper,
    )


def _splits(results: Results) -> str:
    design = results.about.design
    if design.kind == "crossval":
        by_sentence = design.protocol == "paper" and design.task == "entities"
        units = "sentences" if by_sentence else "documents, keeping related documents together"
        loose = [name for name, facts in results.about.corpora.items() if not facts.has_documents]
        return sentences(
            f"Each corpus was cross-validated in {design.folds} folds of {units}.",
            f"Folds were of sentences in {_all(loose)}, which mark no documents."
            * bool(loose and not by_sentence),
        )
    trained = "training and development splits" if design.score_on == "test" else "training split"
    scored = "test" if design.score_on == "test" else "development"
    dropped = int(results.targets.dropped.sum())
    return sentences(
        curve.method(results, trained, scored)
        if design.kind == "curve"
        else f"Each model was trained on one corpus's {trained} and scored on the {scored} split "
        "of every corpus.",
        "For each target, it was also trained on all the other corpora together." * design.pooled,
        f"We left out {counted(dropped, f'{scored} document')} that a model had trained on."
        * bool(dropped),
    )


def _sampling(design: Design) -> str:
    unit = "pairs" if design.task == "relations" else "sentences"
    sampled = "the source" if design.kind == "curve" else "each corpus"
    return sentences(
        f"Training used a random sample of at most {design.max_train or 0:,} {unit} of {sampled}."
        * bool(design.max_train),
        f"Scoring used whole documents, up to about {design.max_test or 0:,} {unit} of each target."
        * bool(design.max_test),
        f"Scores are means over {design.seeds} seeds." if design.seeds > 1 else "We used one seed.",
    )


def _model(name: str, facts: ModelFacts) -> str:
    source = facts.checkpoint + f", revision {facts.revision[:8]}" * bool(facts.revision)
    what = ARCHITECTURES.get(facts.architecture, facts.architecture)
    if facts.architecture == "encoder":
        what = f"a pretrained encoder of {facts.layers} layers, {facts.width} wide ({source})"
        what += "" if facts.has_known_text else ", whose training text is unknown"
    elif facts.checkpoint:
        what += f" on frozen word vectors ({source})"
    if not facts.lr:
        return f"The model {name} is {what}."
    epochs = "the number of epochs that scored best on a development part"
    if facts.epochs and (facts.most_epochs or 0) > facts.epochs:
        epochs = f"{facts.epochs} to {facts.most_epochs} epochs (more for a smaller training set)"
    elif facts.epochs:
        epochs = counted(facts.epochs, "epoch")
    recipe = f", {RECIPES[facts.recipe]}" if facts.recipe in RECIPES else ""
    return (
        f"The model {name} is {what}, trained with Adam for {epochs} at a learning rate of "
        f"{facts.lr:g} in batches of {facts.batch_size}{recipe}."
    )


def _scoring(results: Results) -> str:
    is_transfer = results.about.design.kind == "transfer"
    if results.task == "relations":
        score = "We report macro-F1 over the related and unrelated classes."
    else:
        score = "We report strict span micro-F1 against all gold mentions"
        score += ", across corpora on the types that both annotate." if is_transfer else "."
    has_intervals = not results.intervals.empty and results.intervals.low.notna().any()
    return sentences(
        score,
        "A drop is measured from the same model trained on the target."
        * (is_transfer and len(results.corpora) > 1),
        f"A cell's intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap "
        "resamples of the scored documents by group, which all models share." * bool(has_intervals),
        "Intervals of the differences between out-of-domain means hold for all pairs of models at "
        f"once{', and allow for the spread of seeds' * (results.about.design.seeds > 1)}."
        * bool(has_intervals and len(results.gaps) > 1),
    )


def _tests(results: Results) -> str:
    design = results.about.design
    tests = ["across corpora by Wilcoxon's signed-rank test"] * (len(results.corpora) > 1)
    if design.kind == "crossval":
        tests.append("on each corpus by Nadeau and Bengio's corrected t-test")
    if not tests or len(results.models) < 2 or design.kind == "curve":
        return ""
    return f"In-domain scores were compared {_all(tests)}, two-sided, with Holm's correction."
