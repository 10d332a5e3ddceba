"""What these builders share with those of the claim model: its labels, texts and reserved sets."""

import sys
from pathlib import Path

_FOLDER = Path(__file__).parent.parent / "claim_data"
sys.path.append(str(_FOLDER))

from passages import is_reserved  # noqa: E402
from texts import is_held_out, json_lines, unzipped, with_text  # noqa: E402

__all__ = ["LABELS", "is_held_out", "is_reserved", "json_lines", "unzipped", "with_text"]

LABELS = _FOLDER / "labels"
