"""Telling the formats apart, by their content."""

import re
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from ..errors import InputError
from ..families.assignment import Assignment
from ..families.network import NetworkDesign
from . import canad, multigen, orlib, warehouses
from .numbers import Numbers

if TYPE_CHECKING:
    from ..milp import BlockMilp

Problems: TypeAlias = "Sequence[NetworkDesign | Assignment | BlockMilp]"
Parser = Callable[[Numbers], Problems]

_PARSERS: dict[str, Parser] = {
    "MULTIGEN": multigen.parse,
    "Canad": canad.parse,
    "one assignment problem": orlib.parse_one,
    "a list of assignment problems": orlib.parse_counted,
    "warehouses": warehouses.parse,
}

# The starts of the lines that tell the formats of models apart.
_SENSE = r"(?:min|max)(?:imi[sz]e|imum)?"
_LP_SECTION = (
    r"(?:subject[ \t]++to|such[ \t]++that|st\.?|s\.t\.|bounds?|end)(?![^\s\\:])"
)
# A variable of an LP file's objective may be called "rows" too.
_MPS_SECTION = rf"rows[ \t]*+\n(?!\s*+(?:[-+:]|{_LP_SECTION}))|objsense?\s++{_SENSE}\s"
_OPENING = rf"(?P<mps>{_MPS_SECTION})|{_SENSE}[\s\\]"
_SEQUEL = rf"(?P<mps>{_MPS_SECTION})|{_LP_SECTION}"
# A title may start with "Maximum" too, but has more words, and no colon or sign.
_OBJECTIVE = rf"{_SENSE}(?:[ \t]*+[\n\\]|[ \t].*?(?:[:+]|[ \t]-))"


def model_kind(text: str) -> str | None:
    """The model's format, "mps" or "lp", or None if the text is neither."""
    line = _find_line(_OPENING, text)
    if line and not line["mps"]:
        line = _find_line(_SEQUEL, text, line.start("line"))
    if line is None:
        return None
    return "mps" if line["mps"] else "lp"


def lp_start(text: str) -> int:
    """Where the line of an LP file starts that gives the sense, below any title."""
    first = _find_line(_OPENING, text)
    sequel = first and _find_line(_SEQUEL, text, first.start("line"))
    if not (first and sequel):
        raise InputError("line 1: an LP file needs Minimize or Maximize, and End")
    objective = _find_line(_OBJECTIVE, text, first.start("line"), sequel.start("line"))
    return (objective or first).start("line")


def _find_line(
    pattern: str, text: str, start: int = 0, stop: int = sys.maxsize
) -> re.Match[str] | None:
    """The first line that starts with the pattern, in any case and with any indent."""
    pattern = rf"(?P<line>[ \t]*+(?:{pattern}))"
    flags = re.IGNORECASE | re.ASCII
    # A pattern that starts with a line feed is searched for much faster than with ^.
    on_first_line = re.compile(pattern, flags).match(text, start, stop)
    return on_first_line or re.compile("\n" + pattern, flags).search(text, start, stop)


def _usual_parser(numbers: Numbers) -> Parser | None:
    """The format whose files usually start with lines of such lengths."""
    match numbers.line_lengths(2):
        case (3, 7) | (3,):
            return multigen.parse
        case (3, 5):
            return canad.parse
        case (1, 2):
            return orlib.parse_counted
        case (2, *_):
            return warehouses.parse if _has_warehouses(numbers) else orlib.parse_one
    return None


def _has_warehouses(numbers: Numbers) -> bool:
    """Both formats start with two counts. A site's line has two numbers."""
    first, second = numbers.values[:2].tolist()
    is_assignment = numbers.values.size == 2 + first * (2 * second + 1)
    is_warehouses = numbers.values.size == warehouses.count(first, second)
    lengths = numbers.line_lengths(4)
    if is_assignment and is_warehouses:
        return lengths[1:] in ((2, 2, 1), (2, 2, 3))
    has_site = lengths[1:2] == (2,)
    return has_site and not is_assignment and (is_warehouses or second > 2)


def parse_numbers(text: str) -> Problems:
    """The problems in a text of numbers.

    The usual layout settles the format, so that a damaged file is never taken for a
    whole one of another format. In any other layout the numbers must fit exactly one.
    """
    numbers = Numbers(text)
    if usual := _usual_parser(numbers):
        return usual(numbers)
    readings = {}
    failures = []
    for name, parser in _PARSERS.items():
        numbers.cursor = 0
        try:
            readings[name] = parser(numbers)
        except InputError as error:
            failures.append(f"as {name}, {error}")
    if not readings:
        raise InputError(f"fits no format: {'; '.join(failures)}")
    if len(readings) > 1:
        raise InputError(
            f"can be read as {' or as '.join(readings)}; "
            "put the header on a line of its own"
        )
    return readings.popitem()[1]
