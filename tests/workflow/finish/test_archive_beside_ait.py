"""Archiving treats folded tasks, gates and checklists as the `ait` tools do."""

import pytest

from aitboard.workflow.finish.archive import archive
from support.askers import text_of
from support.landings import work_on
from support.shops import unchanged

CHECKLIST = "## Checklist\n\n- [ ] Phones:\n  - [ ] Log in\n- [x] Pay\n- [ ] See this:\n\n## Notes\n\n- [ ] No check"


def test_folded_tasks_go_along_unless_someone_has_started_them(shop):
    shop.task(1, folded_tasks="[2, t3_1, 4, 99]")
    shop.task(2, status="Folded", gates="[tests_pass]")
    shop.task(3, children_to_implement="[t3_1, t3_2]")
    shop.task("3_1", status="Folded")
    shop.task("3_2")
    shop.task(4, status="Implementing")
    shop.plan(2, "Folded plan.")
    shop.save()
    assert shop.do(archive) == "t1 is archived, with t2, t3_1."
    assert (sorted(shop.snapshot().backlog.tasks), shop.fields(3)["children_to_implement"]) == (
        ["3", "3_2", "4"],
        "[t3_2]",
    )
    assert (shop.status("aitasks/archived/t2_task.md"), shop.snapshot().plans, shop.dirt) == ("Folded", {}, "")


@pytest.mark.parametrize("command", ["archive", "land"])
@pytest.mark.parametrize(
    "open_check", [{"gates": "[review]"}, {"issue_type": "manual_verification", "body": CHECKLIST}]
)
def test_an_open_check_needs_a_yes(shop, command, open_check):
    shop.task(1, **open_check)
    shop.save()
    work_on(shop)
    with unchanged(shop):
        assert "--yes" in shop.refusal(command, 1)
    assert "t1 is archived" in shop.cli(command, 1, "--yes").stdout


def test_the_question_names_only_the_open_items_of_the_checklist(shop):
    shop.task(1, issue_type="manual_verification", body=CHECKLIST)
    with unchanged(shop):
        shop.do(archive, "no")
    assert text_of(shop.asker.questions[0]) == "t1 has 2 unchecked verification items:\n  Log in\n  See this:"


def test_a_carry_over_keeps_the_verification_baseline(shop):
    baseline = f"{shop.first} @ 2026-01-01 10:00"
    shop.task(1, issue_type="manual_verification", body="- [defer] Log out", verification_baseline=baseline)
    shop.do(archive)
    assert shop.fields(2)["verification_baseline"] == baseline
