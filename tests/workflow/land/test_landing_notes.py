import pytest

from aitboard.store.state.edit_log import take_notes
from aitboard.store.state.runs import Phase, Run
from aitboard.workflow.land.notes_to_agents import tell_of_landing
from support.flights import flying, lay_out, worktree
from support.hooks import keep_facts_fresh, use_tool
from support.shops import AUTH
from support.waiting import wait_for

CART = "def total(cart):\n    return 1\n\n\ndef add(cart):\n    pass\n"


@pytest.fixture
def landing(repo):
    """t9 renames `total`, gives `add` a parameter, and moves a file."""
    before = lay_out(repo).commit("Add a cart", {"lib/cart.py": CART, "lib/old.py": "OLD = 1\n"})

    def land():
        changed = CART.replace("total", "grand_total").replace("add(cart)", "add(cart, item)")
        after = repo.commit("Work (t9)", {"lib/cart.py": changed, "lib/old.py": None, "lib/new.py": "OLD = 1\n"})
        return tell_of_landing(repo.context(), "9", before, after)

    return land


def claimed(repo, id, *edits, phase=Phase.IMPLEMENTING, **plan):
    flying(repo, id, *edits, **plan)
    repo.context().runs.save(Run(str(id), phase, base="main"))


def news(repo, id):
    run = repo.snapshot().runs[str(id)]
    return run.news if run.undelivered else ""


def test_only_agents_whose_files_or_names_changed_are_told_what_moved(repo, landing):
    claimed(repo, 1, "lib/cart.py", "lib/old.py")
    claimed(repo, 2, "lib/auth.py")
    claimed(repo, 3, "lib/auth.py", prose="Call `add` there.")
    claimed(repo, 4, "Makefile", prose="Then add up the total.")
    worktree(repo, 2).write("lib/auth.py", "from .cart import total\n")
    worktree(repo, 4).write("lib/own.py", "def total():\n    pass\n")
    assert landing() == ("1", "2", "3")
    assert "lib/cart.py changed at lines 1, 5" in news(repo, 1) and "lib/old.py moved to lib/new.py" in news(repo, 1)
    assert "`total` is gone from lib/cart.py" in news(repo, 2) and "`add`" not in news(repo, 2)
    assert "Bring main into your branch" in news(repo, 2)
    assert "`add` in lib/cart.py has a new signature" in news(repo, 3)
    assert news(repo, 4) == ""


@pytest.mark.parametrize("phase", [Phase.SUBMITTED, Phase.TO_REVIEW])
def test_an_agent_that_waits_for_the_user_is_not_woken(repo, landing, phase):
    claimed(repo, 1, "lib/cart.py", phase=phase)
    assert landing() == ("1",)
    assert news(repo, 1) == ""
    assert "t9 has landed" in take_notes(str(repo.context().runs.agent_folder("1")))[0]


def test_an_agent_with_the_hook_gets_the_note_once_at_its_next_tool_call(repo, landing):
    claimed(repo, 1, "lib/cart.py")
    keep_facts_fresh(repo)
    assert use_tool(repo.root, "1", "Bash", command="ls") == ""
    landing()
    assert news(repo, 1) == ""
    assert "t9 has landed" in use_tool(repo.root, "1", "Bash", command="ls")
    assert use_tool(repo.root, "1", "Bash", command="ls") == ""


def test_a_failure_to_tell_does_not_fail_the_landing(repo):
    claimed(repo, 1, "README.md")
    assert tell_of_landing(repo.context(), "9", "0" * 40, repo.head) == ()


def test_a_real_landing_is_typed_to_an_agent_that_has_no_hook(shop, agent):
    shop.task(2)
    shop.use_profile(create_worktree="true")
    shop.claim(id=2)
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.pick()
    shop.worktree(2).commit("Work (t2)", {AUTH: "one\n2\nthree\n"})
    wait_for(lambda: shop.row().has_pane and agent.pids)
    shop.cli("land", 2, "--yes")
    wait_for(lambda: any("t2 has landed" in said and f"{AUTH} changed at line 2" in said for said in agent.heard))
