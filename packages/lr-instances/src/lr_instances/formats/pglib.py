"""The JSON of pglib-uc, the Power Grid Library's unit commitment files."""

import json
import re
from typing import Any

from ..errors import InputError, naming
from ..families.commitment.data import RAMPS, TIMES, check_periods
from ..families.commitment.problem import UnitCommitment

_OUTPUTS = "power_output_minimum", "power_output_maximum"
_FLAGS = "must_run", "unit_on_t0"
_NUMBERS = *_OUTPUTS, *RAMPS, *TIMES, *_FLAGS, "power_output_t0"
_TABLES = {"startup": ("lag", "cost"), "piecewise_production": ("mw", "cost")}
_UNITS, _RENEWABLES = "thermal_generators", "renewable_generators"
_OPENING = re.compile(r'^[ \t]*\{\s*["}]', re.MULTILINE)
_LONGEST_TITLE = 10_000


def is_json(text: str) -> bool:
    """Whether a text begins as a JSON object does, below any title."""
    return bool(_OPENING.search(text, 0, _LONGEST_TITLE))


def is_day(text: str) -> bool:
    """Whether a text is meant as a day, and is not some other JSON."""
    return f'"{_UNITS}"' in text.lower()


def parse(text: str) -> UnitCommitment:
    """The day in a text. Fields may be in any case, and unknown ones are ignored."""
    opening = _OPENING.search(text)
    start = opening.start() if opening else 0
    # Blank lines in place of the title keep the lines' numbers.
    text = "\n" * text.count("\n", 0, start) + text[start:]
    try:
        # Whole numbers of any length then become floats, or infinity.
        found = json.loads(text, object_pairs_hook=_Object, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: is no JSON: {error.msg}") from None
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    day = _fields(found)
    units = _members(day, _UNITS)
    renewables = _members(day, _RENEWABLES) if _RENEWABLES in day else {}
    periods = _number(day, "time_periods")
    if not periods.is_integer():
        raise InputError(f"time_periods is {periods}, but must be a whole number")
    check_periods(int(periods))

    columns: dict[str, Any] = {name: [] for name in (*_NUMBERS, *_TABLES)}
    for name, unit in units.items():
        with naming(f"unit {name!r}"):
            fields = _fields(unit)
            for key in _NUMBERS:
                columns[key].append(_number(fields, key))
            for key in _TABLES:
                columns[key].append(_table(fields, key))
    for name, renewable in renewables.items():
        with naming(f"renewable {name!r}"):
            fields = _fields(renewable)
            for key in _OUTPUTS:
                column = columns.setdefault(
                    key.replace("power_output", "renewable"), []
                )
                column.append(_series(fields, key, periods))
    for key in ("demand", "reserves") if "reserves" in day else ("demand",):
        columns[key] = _series(day, key, periods)
    return UnitCommitment(
        unit_names=list(units), renewable_names=list(renewables), **columns
    )


class _Object(tuple[tuple[str, Any], ...]):
    """A JSON object's pairs. A dict would silently keep the last of two equal keys."""


def _unique(pairs: object, is_folded: bool) -> dict[str, Any]:
    if not isinstance(pairs, _Object):
        raise InputError(f"needs an object in braces, not {_shown(pairs)}")
    found = {}
    for given, value in pairs:
        key = given.lower() if is_folded else given
        if key in found:
            raise InputError(f"has {given!r} twice")
        found[key] = value
    return found


def _fields(pairs: object) -> dict[str, Any]:
    return _unique(pairs, is_folded=True)


def _members(day: dict[str, Any], key: str) -> dict[str, Any]:
    members = _value(day, key)
    with naming(key):
        # Some writers can't tell an empty object from an empty list.
        return {} if members == [] else _unique(members, is_folded=False)


def _shown(value: object) -> str:
    if isinstance(value, list | _Object):
        return "a list" if isinstance(value, list) else "an object"
    return json.dumps(value)[:40]


def _value(fields: dict[str, Any], key: str) -> Any:
    if key not in fields:
        raise InputError(f"lacks {key}")
    return fields[key]


def _number(fields: dict[str, Any], key: str) -> float:
    value = _value(fields, key)
    if not (type(value) is float or (key in _FLAGS and type(value) is bool)):
        raise InputError(f"{key} is {_shown(value)}, but must be a number")
    return float(value)


def _list(fields: dict[str, Any], key: str) -> list[Any]:
    values = _value(fields, key)
    if not isinstance(values, list):
        raise InputError(f"{key} is {_shown(values)}, but must be a list")
    return values


def _series(fields: dict[str, Any], key: str, periods: float) -> list[float]:
    values = _list(fields, key)
    if len(values) != periods:
        raise InputError(
            f"{key} has {len(values)} numbers, but time_periods is {periods:.0f}"
        )
    for period, value in enumerate(values, 1):
        if type(value) is not float:
            raise InputError(
                f"{key} in period {period} is {_shown(value)}, but must be a number"
            )
    return values


def _table(fields: dict[str, Any], key: str) -> list[tuple[float, float]]:
    rows = _list(fields, key)
    first, second = _TABLES[key]
    with naming(key):
        return [
            (_number(row, first), _number(row, second)) for row in map(_fields, rows)
        ]


def spell(day: UnitCommitment) -> str:
    """The text of a file, with a line for each unit."""
    numbers = {key: (getattr(day, key) + 0).tolist() for key in _NUMBERS}
    units = {}
    for unit, name in enumerate(day.unit_names):
        categories = day.startup[unit, : day.layout.categories[unit]].tolist()
        points = day.piecewise_production[unit, : day.layout.points[unit]].tolist()
        units[name] = {
            **{key: values[unit] for key, values in numbers.items()},
            "startup": [{"lag": int(lag), "cost": cost} for lag, cost in categories],
            "piecewise_production": [{"mw": mw, "cost": cost} for mw, cost in points],
        }
    ranges = day.renewable_minimum.tolist(), day.renewable_maximum.tolist()
    renewables = {
        name: dict(zip(_OUTPUTS, outputs, strict=True))
        for name, *outputs in zip(day.renewable_names, *ranges, strict=True)
    }
    lines = [
        f'"time_periods": {day.periods}',
        f'"demand": {day.demand.tolist()}',
        f'"reserves": {day.reserves.tolist()}',
        f'"{_UNITS}": {_spell_members(units)}',
        f'"{_RENEWABLES}": {_spell_members(renewables)}',
    ]
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def _spell_members(members: dict[str, dict[str, Any]]) -> str:
    lines = [
        f"\n  {json.dumps(name)}: {json.dumps({**fields, 'name': name})}"
        for name, fields in members.items()
    ]
    return "{" + ",".join(lines) + "\n }"
