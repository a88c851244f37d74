"""Models from the Hugging Face Hub. Its cache comes first, so a repeat needs no network."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models import model_files
from bioshift.models.model_files import Listing

CONFIG, TOKENIZER_SETTINGS = "config.json", "tokenizer_config.json"
LOG_IN = "run `hf auth login` or set HF_TOKEN"
OR_A_FOLDER = "or name a folder that holds the model."


class HubError(UserError):
    """The Hub did not supply a model. Studies and `adapt` share these words."""


class NoSuchRevisionError(HubError):
    """A mistake in the name, which neither waiting nor a token mends."""


def cached_config(hub_id: str, revision: str | None) -> Path | None:
    """The cached config.json, whose folder is named after the commit. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError):
        if isinstance(found := try_to_load_from_cache(hub_id, CONFIG, revision=revision), str):
            workspace.read_json(Path(found))
            return Path(found)
    return None


def config_file(hub_id: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if cached := cached_config(hub_id, revision):
        return cached
    with _asking(hub_id, revision):
        damaged = isinstance(try_to_load_from_cache(hub_id, CONFIG, revision=revision), str)
        return Path(hf_hub_download(hub_id, CONFIG, revision=revision, force_download=damaged))


def snapshot(hub_id: str, commit: str, with_weights: bool) -> Path:
    """The commit's folder in the cache, after downloading whatever it lacks."""
    folder, listing = config_file(hub_id, commit).parent, _cached_listing(hub_id, commit)
    lacks_weights = with_weights and not model_files.has_weights(folder, listing)
    # Another program's copy may have no listing, which alone says whether there are settings.
    is_certain = listing or (folder / TOKENIZER_SETTINGS).exists()
    if is_certain and model_files.has_tokenizer(folder, listing) and not lacks_weights:
        return folder
    try:
        _download(hub_id, commit, folder, lacks_weights)
    except HubError:
        if lacks_weights or not model_files.has_tokenizer(folder, _cached_listing(hub_id, commit)):
            raise
    if with_weights and not model_files.weights(model_files.present(folder)):
        raise UserError(
            f"{hub_id} has no weights as model.safetensors or pytorch_model.bin. "
            "Choose another model, or convert it and name its folder."
        )
    return folder


def _cached_listing(hub_id: str, commit: str) -> Listing | None:
    """`snapshot_download` keeps it before it fetches any file."""
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        return {file.path: file.size for file in get_cached_repo_tree(hub_id, revision=commit)}
    except errors.CachedRepoTreeNotFoundError:
        return None


def _download(hub_id: str, commit: str, folder: Path, with_weights: bool) -> None:
    from huggingface_hub import HfApi, RepoFile, hf_hub_download, snapshot_download

    with _asking(hub_id, commit):
        # Listed here, since `snapshot_download` takes any folder for whole when listing fails.
        listing = _cached_listing(hub_id, commit) or {
            entry.path: entry.size
            for entry in HfApi().list_repo_tree(hub_id, revision=commit)
            if isinstance(entry, RepoFile)
        }
        small, weights = model_files.small(listing), model_files.weights(listing)
        for names in (small, weights) if with_weights else (small,):
            if names:
                patterns = list(map(glob.escape, names))
                snapshot_download(hub_id, revision=commit, allow_patterns=patterns)
            for cut_short in set(names).difference(model_files.present(folder, listing)):
                hf_hub_download(hub_id, cut_short, revision=commit, force_download=True)


@contextmanager
def _asking(hub_id: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        # One plain request first: a download hides some refusals, and waits 23 s on an outage.
        get_hf_file_metadata(hf_hub_url(hub_id, CONFIG, revision=revision))
        yield
    except Exception as error:  # the Hub's client raises errors of several libraries
        raise _explained(error, hub_id, revision or "main") from error


def _explained(error: BaseException, hub_id: str, revision: str) -> HubError:
    from huggingface_hub import errors

    while isinstance(error, errors.LocalEntryNotFoundError | ValueError) and error.__cause__:
        error = error.__cause__
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    failed = f"{hub_id} could not be downloaded:"
    match error:
        case errors.HFValidationError():
            return HubError(f"{hub_id!r} is not a short name, a folder or a Hub id. Check it.")
        case errors.OfflineModeIsEnabled():
            return HubError(
                f"{failed} HF_HUB_OFFLINE is set, and this machine has no whole copy. "
                f"Unset it and try again, {OR_A_FOLDER}"
            )
        case errors.GatedRepoError():
            return HubError(
                f"{hub_id} is gated. Ask for access on its page on the Hugging Face Hub, "
                f"{LOG_IN} for that account, and try again."
            )
        case errors.RevisionNotFoundError():
            return NoSuchRevisionError(
                f"{hub_id} has no revision {revision!r} on the Hugging Face Hub. "
                "After the @, give one of its branches, tags or commits."
            )
        case errors.RemoteEntryNotFoundError():
            return HubError(
                f"{hub_id} has no {CONFIG} on the Hugging Face Hub, so it is not a model that "
                "`transformers` saved. Choose another."
            )
        case _ if status in (401, 404):  # to a stranger, a private model looks like none
            return HubError(
                f"The Hugging Face Hub has no model {hub_id!r}, or it is private. Check the name. "
                f"For a private model, {LOG_IN} with a valid token, and try again."
            )
        case _ if status == 403:
            return HubError(
                f"{failed} the Hugging Face Hub answered 403. Check that your token, and any "
                f"proxy or mirror, allows this model and try again, {OR_A_FOLDER}"
            )
        case _ if status:
            return HubError(f"{failed} the Hugging Face Hub answered {status}. Try again later.")
        case OSError(errno=int()) if not isinstance(error, ConnectionError | TimeoutError):
            return HubError(
                f"{hub_id} could not be saved: {error.strerror}. Mend that, or set HF_HOME to "
                "another folder, and try again."
            )
    return HubError(
        f"{failed} the Hugging Face Hub could not be reached ({type(error).__name__}). "
        f"Check the connection and try again, {OR_A_FOLDER}"
    )
