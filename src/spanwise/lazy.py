"""Code that a table names, and that is imported only when its row is used."""

import pkgutil
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Lazy:
    """`name` is "module:attribute" below `spanwise`.

    The help reads the tables, and must not wait for NumPy or torch.
    """

    name: str

    def load(self) -> Any:
        return pkgutil.resolve_name(f"spanwise.{self.name}")

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.load()(*arguments, **options)
