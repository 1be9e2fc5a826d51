"""The five rules of landing hold whatever users, agents and kills do in turn."""

import tempfile

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from support.landing_machine import TALLY, LandingMachine


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_five_rules_hold_after_every_step(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run_state_machine_as_test(
        LandingMachine, settings=settings(max_examples=4, stateful_step_count=10, phases=[Phase.generate])
    )
    assert TALLY["landed or pushed"] and TALLY["refused"], TALLY
