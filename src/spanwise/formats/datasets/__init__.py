"""Labelled data sets as documents. Each family of formats has a file; `reader` has the table."""

from spanwise.formats.datasets.items import Labelled
from spanwise.formats.datasets.reader import DatasetReader

__all__ = ["DatasetReader", "Labelled"]
