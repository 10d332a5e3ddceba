"""Which words stand inside quotation marks."""

import re

import numpy as np

from spanwise.arrays import Ints

# A single mark opens only before a capital and closes only after punctuation, unlike an apostrophe.
_MARK = re.compile(
    r"""(?P<double>\u201c|(?<![^\s(\[\u2014-])"(?=\S))"""
    r"""|(?P<single>(?<![^\s(\[\u2014])['\u2018](?=[A-Z]))"""
    r"""|(?P<double_end>["\u201d])"""
    r"""|(?P<single_end>(?<=[,.!?;\u2014])['\u2019](?!\w))"""
    r"""|(?P<paragraph>\n[^\S\n]*\n)"""
)


def quotation_numbers(text: str, starts: Ints) -> Ints:
    """For the word at each offset, the number of its quotation from 1, or 0 outside any.

    A blank line ends a quotation, so that one stray mark cannot turn a whole book inside out.
    """
    places, numbers = [-1], [0]
    opened, count = None, 0
    for mark in _MARK.finditer(text):
        if mark.lastgroup == "double" or (mark.lastgroup == "single" and opened != "double"):
            opened, count = mark.lastgroup, count + 1
        elif mark.lastgroup in ("paragraph", f"{opened}_end"):
            opened = None
        else:
            continue
        places.append(mark.start())
        numbers.append(count if opened else 0)
    found: Ints = np.array(numbers)[np.searchsorted(places, starts, side="right") - 1]
    return found
