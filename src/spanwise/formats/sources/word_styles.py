"""Whether a run of a Word file is hidden, struck out or raised, by itself or by its styles."""

from spanwise.formats.sources.office import Attributes, Package, Walker, attribute, is_on

Look = dict[str, bool]

_STYLES = "word/styles.xml"
_TOGGLES = ("vanish", "strike", "dstrike")
_LIFT_OF_A_MARK = 6  # in half points; less only adjusts a baseline
_LONGEST_CHAIN = 50  # of styles that are based on each other, which may be a circle


def read_property(tag: str, attributes: Attributes, look: Look) -> None:
    if tag in _TOGGLES:
        look[tag] = is_on(attribute(attributes, "val"))
    elif tag == "vertAlign":
        look["raised"] = attribute(attributes, "val") == "superscript"
    elif tag == "position" and (lift := attribute(attributes, "val")).isdecimal():
        look["raised"] = look.get("raised", False) or float(lift) >= _LIFT_OF_A_MARK


class Styles(Walker):
    def __init__(self, package: Package) -> None:
        super().__init__()
        self._looks: dict[str, Look] = {}
        self._bases: dict[str, str] = {}
        self._inherited: dict[str, Look] = {}
        self._current = ""
        if _STYLES in package:
            package.walk(_STYLES, self)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "style":
            self._current = attribute(attributes, "styleId")
        elif self.path[-2:] == ["style", "basedOn"]:
            self._bases[self._current] = attribute(attributes, "val")
        elif self.path[-3:-1] == ["style", "rPr"]:
            read_property(tag, attributes, self._looks.setdefault(self._current, {}))

    def look(self, paragraph_style: str, run_style: str, own: Look) -> Look:
        """A toggle that both styles set is off again (ECMA-376, 17.7.3). The run's own decides."""
        outer, inner = self._of(paragraph_style), self._of(run_style)
        toggled = {
            key: outer[key] != inner[key] for key in _TOGGLES if key in outer and key in inner
        }
        return outer | inner | toggled | own

    def _of(self, style: str) -> Look:
        if style not in self._inherited:
            chain = [style]
            while chain[-1] in self._bases and len(chain) < _LONGEST_CHAIN:
                chain.append(self._bases[chain[-1]])
            looks = (self._looks.get(name, {}) for name in reversed(chain))
            self._inherited[style] = {key: value for look in looks for key, value in look.items()}
        return self._inherited[style]


def is_shown(look: Look) -> bool:
    return not any(map(look.get, _TOGGLES))
