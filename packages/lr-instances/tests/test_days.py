"""Unit commitment's data, files and generator."""

import json
from dataclasses import replace

import pytest
from days import awkward_day, parsed
from hypothesis import given, settings
from hypothesis import strategies as st
from independent import optimum

import lr_instances
from lr_instances import InputError, UnitCommitment, random_commitment
from lr_instances.content import fingerprint


@given(st.integers(0, 10**6))
def test_a_day_is_written_and_read_unchanged(tmp_path_factory, seed):
    path = tmp_path_factory.mktemp("day") / "day.json.gz"
    day = replace(parsed(awkward_day(seed, 2, 5)), unit_names=['"é\n', "=1"])
    lr_instances.write(day, path)
    again = lr_instances.read(path)
    assert fingerprint(again) == fingerprint(day)
    assert (again.unit_names, again.renewable_names) == (day.unit_names, ("wind",))


def test_a_file_as_other_tools_save_it(tmp_path):
    fields = awkward_day(1, 3, 4)
    text = json.dumps(fields, indent="\t").replace('"demand"', '"Demand"')
    text = text.replace('"must_run": 0', '"must_run": false')
    (tmp_path / "day").write_text("\ufeffA day {1}\n\n" + text, "utf-8", newline="\r\n")
    assert fingerprint(lr_instances.read(tmp_path / "day")) == fingerprint(
        parsed(fields)
    )


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("ramp_up_limit", None, "lacks ramp_up_limit"),
        ("ramp_up_limit", "fast", 'ramp_up_limit is "fast", but must be a number'),
        ("ramp_down_limit", -1, "ramp_down_limit is -1, but can't be negative"),
        ("ramp_down_limit", float("nan"), "ramp_down_limit is nan"),
        ("time_up_minimum", 1.5, "time_up_minimum is 1.5, but must be a whole"),
        ("time_down_t0", 10**400, "time_down_t0 is inf"),
        ("must_run", 2, "must_run is 2"),
        (
            "power_output_maximum",
            999,
            "power_output_maximum is 999, but must be the mw",
        ),
        ("power_output_t0", 999, "power_output_t0 is 999, but passes"),
        ("startup", [], "startup must hold from 1 to 100 pairs"),
        ("startup", [{"lag": 1}], "startup: lacks cost"),
        ("startup", [{"lag": 3, "cost": 1}, {"lag": 2, "cost": 2}], "a lag of startup"),
        ("piecewise_production", [[1, 2]], "piecewise_production: needs an object"),
        ("piecewise_production", [{"mw": 1, "cost": 1e30}], "piecewise_production is"),
    ],
)
def test_a_bad_unit_is_named_with_its_field(field, value, message):
    fields = awkward_day(1, 3, 4)
    unit = fields["thermal_generators"]["g1"]
    unit.update({"unit_on_t0": 1, "ramp_up_limit": 99, field: value})
    if value is None:
        del unit[field]
    with pytest.raises(InputError, match=f"^unit 'g1': .*{message}"):
        parsed(fields)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"g1"', '"g0"', "thermal_generators: has 'g0' twice"),
        (
            '"time_periods": 4',
            '"time_periods": 5',
            "has 4 numbers, but time_periods is 5",
        ),
        ('"time_periods": 4', '"time_periods": 1e9', "needs from 1 to 1,000"),
        (
            '"reserves": [',
            '"reserves": [-1, 0, 0, 0], "x": [',
            "reserves in period 1 is -1",
        ),
        (
            'minimum": [0.0',
            'minimum": [1e3',
            "'wind': power_output_minimum in period 1",
        ),
        ('"demand": [', '"demand": [,', "line 1: is no JSON"),
        ('"demand": [', '"demand": ' + "[" * 10**5, "nested too deeply|no JSON"),
        ("thermal_generators", "results", "lacks thermal_generators"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_gets_its_cause(tmp_path, old, new, message):
    (tmp_path / "day.json").write_text(
        json.dumps(awkward_day(1, 3, 4)).replace(old, new)
    )
    with pytest.raises(InputError, match=message):
        lr_instances.read(tmp_path / "day.json")


def test_the_defaults_are_a_unit_without_limits():
    day = UnitCommitment(demand=[9, 0, 3], piecewise_production=[[(2, 10), (9, 17)]])
    assert optimum(day.to_milp()) == pytest.approx(17 + 11)
    assert list(day.multiplier_names)[2:4] == ["demand_3", "reserve_1"]
    assert list(day.multiplier_names) == day.to_milp().multiplier_names


@settings(max_examples=settings().max_examples // 4)
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 26))
def test_random_days_and_their_variations_can_be_served(seed, units, periods):
    day = random_commitment(units, periods, seed=seed)
    assert fingerprint(day) == fingerprint(random_commitment(units, periods, seed=seed))
    varied = lr_instances.dataset(day, count=1, seed=seed).train[0]
    assert fingerprint(varied) != fingerprint(day)
    for milp in day.to_milp(), varied.to_milp():
        assert optimum(replace(milp, costs=0)) == 0


def test_a_folder_of_days_may_hold_other_json(tmp_path):
    lr_instances.write(random_commitment(2, 3), tmp_path / "day.json")
    (tmp_path / "results.json").write_text('{"bound": 3}')
    assert [day.name for day in lr_instances.dataset(tmp_path).train] == ["day.json"]
