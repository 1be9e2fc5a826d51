"""Taking ids beside the ait tools."""

from aitboard.store.vcs.shared import id_counter


def test_taking_an_id_leaves_the_remote_tracking_ref_alone(shop):
    origin = shop.share()
    shop.git("fetch", "-q")
    tracked = shop.git("rev-parse", "origin/aitask-ids")
    assert id_counter.next_ids(shop.project, 2) == ["2", "3"]
    assert shop.git("rev-parse", "origin/aitask-ids") == tracked
    assert shop.git("show", "aitask-ids:next_id.txt", cwd=origin) == "4"


def test_a_child_counter_that_another_tool_dropped_is_read_from_history(shop):
    shop.share()
    other = shop.clone("other")
    assert id_counter.next_child_id(shop.project, "1") == "1_1"
    id_counter.counter_branch(shop.project).change(".txt", lambda files: {"t1_next_child.txt": None}, "Rewrite")
    assert id_counter.next_child_id(other.project, "1") == "1_2"
