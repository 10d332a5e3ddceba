"""What spanwise raises and warns with. A message gives the place, the cause and the remedy."""

import importlib.util
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class SpanwiseError(Exception):
    """Base class of the errors that a user can put right."""


class UsageError(SpanwiseError, ValueError):
    """An argument, flag or recipe is wrong, or an extra is not installed."""


class DataError(SpanwiseError, ValueError):
    """An input or a training file cannot be read."""


class ModelError(SpanwiseError):
    """A model or checkpoint is missing, damaged or too new."""


class SpanwiseWarning(UserWarning):
    """The work goes on, but the result may not be what the caller expects."""


class SpanwiseNote(UserWarning):
    """A choice that is probably right. It is no `SpanwiseWarning`, which callers make errors of."""


_COLLECTED: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


def warn(message: str) -> None:
    _tell(message, SpanwiseWarning)


def note(message: str) -> None:
    _tell(message, SpanwiseNote)


def _tell(message: str, category: type[Warning]) -> None:
    if (collected := _COLLECTED.get()) is None:
        warnings.warn(message, category, stacklevel=4)
    else:
        collected.append(message)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Take this thread's warnings. `warnings.catch_warnings` would take every thread's."""
    token = _COLLECTED.set(collected := list[str]())
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)


_EXTRA_MODULES = {
    "train": ("torch", "transformers", "accelerate", "onnx", "onnxscript"),
    "tensorboard": ("tensorboard",),
    "corpus": ("mwparserfromhell", "spacy"),
    "cluster": ("distributed",),
    "documents": ("pypdfium2", "openpyxl"),
    "serve": ("fastapi", "fastapi_offline", "uvicorn"),
    "pandas": ("pandas",),
    "langchain": ("langchain_community",),
    "llama-index": ("llama_index",),
}


def require_extra(extra: str, purpose: str, modules: tuple[str, ...] = ()) -> None:
    """Fail with the install command unless the extra, or those modules of it, are installed."""
    for module in modules or _EXTRA_MODULES[extra]:
        if importlib.util.find_spec(module) is None:
            raise UsageError(
                f"{purpose} needs {module}, which is not installed. "
                f'In a checkout of spanwise, run: pip install ".[{extra}]"'
            )
