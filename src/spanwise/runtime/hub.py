"""Names of models on the Hugging Face hub, and what its refusals mean."""

import os
import re
from pathlib import Path

from spanwise.errors import ModelError

_HUB_ID = re.compile(r"(\w[\w.-]*/[\w.-]+)(?:@(\w[\w./-]*))?")
_LOG_IN = "give a token that may read it, with `hf auth login` or in HF_TOKEN"


def is_hub_id(model: str | os.PathLike[str]) -> bool:
    """True for "owner/name" or "owner/name@revision", unless "owner" is a folder here."""
    shaped = _HUB_ID.fullmatch(model) if isinstance(model, str) else None
    return shaped is not None and not Path(shaped[1]).parent.exists()


def split_revision(model: str) -> tuple[str, str | None]:
    """A hub id without its branch, tag or commit, and that. A folder's name stays whole."""
    name, _, revision = model.partition("@")
    return (name, revision or None) if is_hub_id(model) else (model, None)


def fetch(hub_id: str, file: str) -> Path | None:
    """None if the file is not there or the hub is out of reach. A refusal raises."""
    from huggingface_hub import hf_hub_download

    name, revision = split_revision(hub_id)
    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:  # the hub client has many errors for "not there" and "offline"
        if reason := _refusal(name, revision, error):
            raise ModelError(reason) from None
        return None


def _refusal(name: str, revision: str | None, error: BaseException) -> str | None:
    from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError

    if isinstance(error, GatedRepoError):
        return f"The model {name} is gated. Accept its terms on the hub, and {_LOG_IN}."
    if isinstance(error, RevisionNotFoundError):
        return f"The model {name} has no revision {revision!r}. Give a branch, a tag or a commit."
    if getattr(getattr(error, "response", None), "status_code", None) == 403:
        return (
            f"The hub forbids access to the model {name} (HTTP 403). Check the name, and {_LOG_IN}."
        )
    return _refusal(name, revision, error.__cause__) if error.__cause__ else None
