"""Corpus text stays in the workspace only while a name or a study uses it."""

from collections import defaultdict
from typing import NamedTuple

from bioshift import workspace
from bioshift.corpora import store as corpora
from bioshift.errors import UserError
from bioshift.studies import checkpoints, status
from bioshift.studies import study as studies


class Kept(NamedTuple):
    """The text of a corpus that was removed or replaced, and the studies that still need it."""

    name: str
    studies: list[str]

    def is_of(self, name: str) -> bool:
        return self.name.casefold() == " ".join(name.casefold().split())

    @property
    def sentence(self) -> str:
        return (
            f"Earlier text of {self.name} stays in the workspace until you delete the studies "
            f"that use it: {', '.join(self.studies)}."
        )


def kept() -> list[Kept]:
    """The texts that have lost their names, and the studies that keep them. Changes nothing."""
    found = defaultdict(set)
    for name, study_id in (use for uses in _users().values() for use in uses):
        found[name].add(study_id)
    return [Kept(name, sorted(ids)) for name, ids in sorted(found.items())]


def sweep() -> list[Kept]:
    """Delete text that nothing uses, with what killed imports left. Returns what must stay."""
    checkpoints.take_out_records()
    if not corpora.leftovers():
        return []
    with status.studies_lock(), corpora.lock():
        if corpora.discard(set(_users())) and not studies.damaged():
            _discard_unused_results()
    return kept()


def remove(name: str) -> str:
    """Free a corpus's name. Returns what became of its text, in a sentence."""
    if not (record := corpora.find(name)):
        sweep()  # its import may have been killed
        raise UserError(f"No corpus named {name!r} is imported. See `bioshift corpus list`.")
    corpora.remove(name)
    reasons = [each.sentence for each in sweep() if each.is_of(name)]
    digest = record.documents_digest
    if twins := [
        other.info.name for other in corpora.records() if other.documents_digest == digest
    ]:
        reasons.append(f"Its text stays in the workspace as {', '.join(twins)}.")
    if not reasons and digest not in corpora.leftovers():
        return f"Removed {name} and deleted its text from the workspace."
    return " ".join([f"Removed {name}.", *(reasons or [each.sentence for each in kept()])])


def _users() -> dict[str, list[tuple[str, str]]]:
    """For each text that no name points at: the studies that use it, and what they call it."""
    unnamed, users = corpora.leftovers(), defaultdict(list)
    if not unnamed:
        return {}
    versions = {record.info.id: record for record in corpora.snapshots()}
    uses = [(study.id, info) for study in studies.stored() for info in study.corpora.values()]
    # A study whose file cannot be read may use any of them.
    uses += [(name, record.info) for name in studies.damaged() for record in versions.values()]
    for study_id, info in uses:
        if info.id in versions and versions[info.id].documents_digest in unnamed:
            users[versions[info.id].documents_digest].append((info.name, study_id))
    return dict(users)


def _discard_unused_results() -> None:
    """A deleted study whose file was damaged leaves them, and they hold mentions."""
    used = set().union(*(study.result_ids for study in studies.stored()))
    for folder in workspace.folder("results").glob("[!.]*"):
        if folder.name not in used:
            workspace.remove_folder(folder)
