from aitboard.workflow.backlog.dependencies import dependency_tree, find_cycles


def test_the_whole_chain_is_drawn_in_both_directions_and_a_shared_branch_once(shop):
    shop.write("aitasks/archived/t9_old.md", "---\nstatus: Done\n---\n")
    for id, depends in {2: "[1, 9, 8]", 3: "[2]", 4: "[2]", 5: "[3, 4]", 6: "[5]", 7: "[6]"}.items():
        shop.task(id, depends=depends)
    assert shop.cli("deps", 5).stdout == (
        "t5 task · Ready\n\nWaits on\n"
        "  ├─ t3 task · Ready\n"
        "  │  └─ t2 task · Ready\n"
        "  │     ├─ t1 task · Ready\n"
        "  │     ├─ t9 old · archived ✓\n"
        "  │     └─ t8 is not a live task, so it does not block\n"
        "  └─ t4 task · Ready\n"
        "     └─ t2 task · Ready · see above\n"
        "\nWaiting on it\n  └─ t6 task · Ready\n     └─ t7 task · Ready\n"
    )
    assert "│     ├─ t1 task" in shop.cli("show", 5).stdout


def test_a_cycle_is_written_and_named_alike_everywhere(shop):
    shop.task(2, depends="[3]")
    shop.task(3, depends="[1]")
    named = "dependency cycle: t1 → t2 → t3 → t1"
    assert named in shop.cli("update", 1, "--deps", 2).stderr and shop.fields(1)["depends"] == "[2]"
    assert shop.cli("deps", 2).stdout.count(named) == 2 and shop.cli("deps").stdout == f"{named}\n"
    assert shop.cli_json("deps", 3)["cycles"] == [["1", "2", "3"]]


def test_every_separate_cycle_is_found_and_a_diamond_is_none(shop):
    for id, depends in {2: "[3]", 3: "[2]", 4: "[4]", 5: "[6, 7]", 6: "[1]", 7: "[1]"}.items():
        shop.task(id, depends=depends)
    assert [cycle.ids for cycle in find_cycles(shop.snapshot().backlog)] == [("2", "3"), ("4",)]


def test_a_chain_may_be_longer_than_the_call_stack(shop):
    for id in range(2, 1202):
        shop.task(id, depends=f"[{id - 1}]")
    snapshot = shop.snapshot()
    assert dependency_tree(snapshot, snapshot.backlog.tasks["1201"]).waits_on[-1].depth == 1200
