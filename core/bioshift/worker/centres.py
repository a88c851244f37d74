"""Has a study's models read a target that the study never scored, to see how far away it lies."""

import sys
from dataclasses import replace

from bioshift.corpora import library
from bioshift.inspection import distances
from bioshift.scoring import vectors
from bioshift.studies import study as studies
from bioshift.worker import trained
from bioshift.worker.machine import Machine


def measure_centres(study_id: str, model: str, target: str, device: str) -> None:
    """Keep, for each source, the distance from its centre to that of the corpus `target`."""
    study, target_id = studies.load(study_id), library.info(target).id
    for cell in study.cells:
        key = "centre", cell.run, target_id
        is_wanted = (cell.model, cell.seed, cell.source) == (model, 0, cell.target)
        if (
            is_wanted
            and vectors.file(cell.evaluation).exists()
            and distances.recalled(*key) is None
        ):
            if not len(data := distances.sample(target_id).examples(study.task, cell.subset.rule)):
                return
            print(f"Reading {target} with {model} trained on {cell.source}", file=sys.stderr)
            loaded = trained.load(study.runs[cell.run], Machine(device))
            found = loaded.model.predict(replace(data, by_word=loaded.by_word), True)
            assert found.vectors is not None
            distances.keep(vectors.distance_to(cell.evaluation, found.vectors.mean(axis=0)), *key)
