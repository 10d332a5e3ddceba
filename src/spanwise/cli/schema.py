"""spanwise schema"""

import sys
from typing import Annotated

from typer import Argument


def schema(
    name: Annotated[str | None, Argument(help="Without it, the names are listed.")] = None,
) -> None:
    """Print a bundled schema, to save and edit."""
    from spanwise.formats.schemas import bundled_schema_text, bundled_schemas

    listed = "".join(f"{known}\n" for known in bundled_schemas())
    sys.stdout.write(listed if name is None else bundled_schema_text(name))
