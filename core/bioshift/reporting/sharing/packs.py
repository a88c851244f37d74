"""A study's results as one file: a zip of JSON members. Whoever made it is not trusted."""

import hashlib
import io
import re
import zipfile
import zlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import msgspec

from bioshift import workspace
from bioshift.corpora.model import DOMAINS
from bioshift.errors import UserError
from bioshift.reporting.sharing import pack_tables
from bioshift.scoring.results import TABLES, About, Results
from bioshift.stats.scores import MAX_CORPORA, MAX_MODELS
from bioshift.studies import kinds

FORMAT = 2
SUFFIX = ".bioshift"
MAX_BYTES, MAX_UNPACKED_BYTES, MAX_ABOUT_BYTES = 50 * 2**20, 200 * 2**20, 2**20
MAX_VALUES = 10_000_000  # in one table
MEMBERS = ("format", "about", *TABLES)
SINCE_FORMAT_2 = ("confusions", "duels")
SHIPPED = Path(__file__).parents[2] / "shipped"
SHIPPED_FIRST = ("relations", "entities")
CONTROL = re.compile(r"\\u00[01]|[\x7f-\x9f]")  # as JSON spells them; they would steer a terminal
FAULTS = (ValueError, EOFError, RuntimeError, OverflowError, zipfile.BadZipFile, zlib.error)


def encode(results: Results) -> bytes:
    """The same results give the same bytes."""
    members = {"format": str(FORMAT).encode(), "about": msgspec.json.encode(results.about)}
    members |= {name: pack_tables.encode(results, name) for name in TABLES}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def decode(data: bytes, label: str) -> Results:
    """`label` names the file in an error. The id comes from the content, so it replaces nothing."""
    try:
        archive = _archive(data)
        about = _about(archive, f"packed-{hashlib.sha256(data).hexdigest()[:12]}")
        tables = (pack_tables.decode(_table(archive, name, about), name, about) for name in TABLES)
        results = Results(about, *tables)
        pack_tables.check(results)
    except (*FAULTS, UserError) as error:
        raise refusal(label, error) from error
    return results


def refusal(label: str, cause: object) -> UserError:
    said = "".join(filter(str.isprintable, str(cause)[:300])).rstrip(".")
    return UserError(
        f"{label} cannot be opened as a packed study: {said}. `bioshift pack STUDY` makes one."
    )


def _archive(data: bytes) -> zipfile.ZipFile:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB")
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB")
    # The other methods expand a whole block at once, whatever size the member claims.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("it is compressed by another method than deflate")
    names = sorted(archive.namelist())
    if _format(archive) > FORMAT:
        raise ValueError("a newer bioshift made it, so upgrade this one")
    absent = SINCE_FORMAT_2 if _format(archive) == 1 else ()
    if names != sorted(f"{name}.json" for name in MEMBERS if name not in absent):
        raise ValueError("it holds other files than a pack does")
    return archive


def _format(archive: zipfile.ZipFile) -> int:
    is_stated = "format.json" in archive.namelist()
    return msgspec.json.decode(_member(archive, "format"), type=int) if is_stated else FORMAT


def _table(archive: zipfile.ZipFile, name: str, about: About) -> bytes:
    if _format(archive) != 1:
        return _member(archive, name)
    return pack_tables.from_format_1(
        b"" if name in SINCE_FORMAT_2 else _member(archive, name), name, about
    )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(f"{name}.json")
    if name not in TABLES and member.file_size > MAX_ABOUT_BYTES:
        raise ValueError(f"its {member.filename} is too large")
    with archive.open(member) as stream:
        data = stream.read(member.file_size)
    if data.count(b",") > MAX_VALUES:
        raise ValueError(f"its {name} has over {MAX_VALUES:,} values")
    return data


def _about(archive: zipfile.ZipFile, study_id: str) -> About:
    about = msgspec.json.decode(_member(archive, "about"), type=About)
    design = about.design
    kinds.checked(design)
    if len(design.models) > MAX_MODELS or len(design.all_corpora) > MAX_CORPORA:
        raise ValueError(f"it has over {MAX_MODELS} models or {MAX_CORPORA} corpora")
    if list(about.corpora) != list(design.all_corpora) or len(set(design.models)) < len(
        design.models
    ):
        raise ValueError("its corpora or models differ from its design's")
    if any(facts.domain not in DOMAINS for facts in about.corpora.values()):
        raise ValueError("a corpus has an unknown text domain")
    if CONTROL.search(msgspec.json.encode(about).decode().replace("\\\\", "")):
        raise ValueError("a name in it holds a control character")
    return msgspec.structs.replace(
        about, id=study_id, origin="packed", citation="", remarks=(), measure=""
    )


def read_bytes(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}. Check the path.") from error


def kept_file(study_id: str) -> Path:
    return workspace.folder("packs") / f"{study_id}{SUFFIX}"


def files() -> dict[str, Path]:
    """The packs by study id: those opened in this workspace, newest first, then the shipped."""
    kept = sorted(kept_file("").parent.glob(f"packed-*{SUFFIX}"), key=lambda f: -f.stat().st_mtime)
    shipped = {file.stem: file for file in sorted(SHIPPED.glob(f"*{SUFFIX}"))}
    order = [name for name in (*SHIPPED_FIRST, *shipped) if name in shipped]
    return {file.stem: file for file in kept} | {f"shipped-{n}": shipped[n] for n in order}


def listed() -> list[About]:
    """What is known of each pack without reading its tables. A damaged one is passed over."""
    found = (_listed(name, file, file.stat().st_mtime_ns) for name, file in files().items())
    return list(filter(None, found))


@lru_cache(maxsize=256)
def _listed(study_id: str, file: Path, _modified: int) -> About | None:
    try:
        about = _about(_archive(read_bytes(file)), study_id)
    except (*FAULTS, UserError):
        return None
    return msgspec.structs.replace(about, origin=study_id.partition("-")[0])


def results(study_id: str) -> Results:
    file = files()[study_id]
    return _results(study_id, file, file.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _results(study_id: str, file: Path, _modified: int) -> Results:
    found = decode(read_bytes(file), file.name)
    origin = study_id.partition("-")[0]
    return replace(found, about=msgspec.structs.replace(found.about, id=study_id, origin=origin))


def remove(study_id: str) -> None:
    if not study_id.startswith("packed-"):
        raise UserError(f"{study_id} is part of bioshift, and cannot be deleted.")
    files()[study_id].unlink(missing_ok=True)
