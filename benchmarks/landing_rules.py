"""Runs the stateful test of the five rules of landing for longer than the test suite does.

    python benchmarks/landing_rules.py [--runs 100] [--steps 25] [--seed 1] [--fault NAME]

It exits with 1 if a rule is broken, and prints the steps that broke it. With --fault, one safeguard is first taken out,
and it exits with 1 unless a broken rule shows that.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from aitboard.store.vcs.shared import remotes
from aitboard.store.vcs.worktree import working_tree
from aitboard.workflow.land import holds, proposal
from support.landing_machine import TALLY, LandingMachine

# Each names a function, and what stands in for it.
FAULTS = {
    "pushes-the-users-commits": (remotes, "unpublished_code", lambda *_: []),
    "leaves-a-file-out": (proposal, "_require_whole", lambda _: None),
    "commits-secrets": (working_tree, "looks_secret", lambda _: False),
    "lands-markers": (holds, "with_conflict_markers", lambda *_: []),
    "lands-new-settings": (holds, "_changed_settings", lambda *_: []),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--steps", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fault", choices=FAULTS)
    options = parser.parse_args()
    if options.fault:
        setattr(*FAULTS[options.fault])
    limits = settings(
        max_examples=options.runs,
        stateful_step_count=options.steps,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    with tempfile.TemporaryDirectory(prefix="aitboard-") as home:
        Path(home, ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false\n"
        )
        for name in [name for name in os.environ if name.startswith(("GIT_", "TMUX", "AITBOARD_", "AIT_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=home, AITBOARD_TMUX_SOCKET=f"{home}/tmux")
        began, broken = time.monotonic(), ""
        try:
            run_state_machine_as_test(seed(options.seed)(LandingMachine), settings=limits)
        except AssertionError as error:
            broken = "\n".join([*getattr(error, "__notes__", ()), str(error)])
    print(broken or "No rule was broken.")
    print(f"{', '.join(f'{number} {what}' for what, number in TALLY.items())}; {time.monotonic() - began:.0f} s")
    sys.exit(bool(broken) != bool(options.fault))


if __name__ == "__main__":
    main()
