"""Scores from wherever they are kept, with what the catalogue knows of their models."""

from dataclasses import replace

from bioshift.analysis.comparison_scores import Scores
from bioshift.studies.catalogue import ENCODERS


def catalogued(scores: Scores) -> Scores:
    """Add the domain, parent and size of each model that goes by a catalogue name, title or id."""
    short_names = {
        alias.casefold(): name
        for name, encoder in ENCODERS.items()
        for alias in (name, encoder.title, encoder.hub_id)
    }
    known = {m: short_names[m.casefold()] for m in scores.models if m.casefold() in short_names}
    spelling = {name: model for model, name in known.items()}
    encoders = {model: ENCODERS[name] for model, name in known.items()}
    parents = {m: spelling.get(e.parent, e.parent) for m, e in encoders.items() if e.parent}
    return replace(
        scores,
        model_domains={m: e.domain for m, e in encoders.items()} | dict(scores.model_domains),
        parents=parents | dict(scores.parents),
        sizes={model: encoder.layers * encoder.width**2 for model, encoder in encoders.items()},
    )
