"""The kinds of study. A new one is a file with a `StudyKind`, and a line here."""

from bioshift.errors import UserError
from bioshift.studies.design import Design
from bioshift.studies.kinds.base import StudyKind
from bioshift.studies.kinds.crossval import CrossValidation
from bioshift.studies.kinds.curve import LearningCurve
from bioshift.studies.kinds.transfer import TransferMatrix

KINDS: dict[str, StudyKind] = {
    kind.name: kind for kind in (TransferMatrix(), CrossValidation(), LearningCurve())
}


def checked(design: Design) -> StudyKind:
    """The design's kind. Raises `UserError` if the design is not a possible study of that kind."""
    if design.kind not in KINDS:
        raise UserError(f"kind cannot be {design.kind!r}. Choose from {', '.join(KINDS)}.")
    design.check()
    design.lead  # noqa: B018  (it refuses an unknown metric)
    KINDS[design.kind].check(design)
    return KINDS[design.kind]
