from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from aitboard.store.formats.task import parse_task
from aitboard.workflow.queue.schedule import MOST_OVERTAKEN, Startable, schedule


def startable(id, priority="medium", **facts):
    task = parse_task(f"aitasks/t{id}_task.md", f"---\nstatus: Ready\npriority: {priority}\n---\n", 0)
    return Startable(task, **facts)


def clashes(*likely, **weak):
    """Each pair is written as two digits. A keyword such as p12 gives that pair a likelihood below the threshold."""
    odds = {frozenset(pair): 0.9 for pair in likely} | {frozenset(name[1:]): value for name, value in weak.items()}

    def clash(one, other):
        likelihood = odds.get(frozenset((one, other)), 0)
        return SimpleNamespace(likely=likelihood > 0.5, likelihood=likelihood)

    return clash


def test_with_nothing_else_to_go_by_tasks_start_in_pick_order():
    chosen = schedule([startable(3), startable(1, "low"), startable(2), startable(4, "high")], (), 2, clashes())
    assert (chosen.start, chosen.later) == (("4", "2"), ("3", "1"))


def test_the_task_that_unblocks_most_goes_before_a_higher_priority():
    tasks = [startable(1, "high"), startable(2, "low", unblocks=3), startable(3, unblocks=1)]
    assert schedule(tasks, (), 3, clashes()).start == ("2", "3", "1")


def test_a_likely_clash_with_work_in_flight_waits_and_names_it():
    chosen = schedule([startable(1), startable(2)], ["9"], 2, clashes("19"))
    assert (chosen.start, chosen.clashes) == (("2",), {"1": "9"})


def test_of_two_equal_tasks_the_smaller_risk_to_work_in_flight_starts():
    assert schedule([startable(1), startable(2)], ["9"], 1, clashes(p19=0.3)).start == ("2",)


def test_tasks_that_may_clash_are_not_all_left_for_the_end():
    def guess(one, other):
        return 0.3 * ({one, other} in ({"5", "6"}, {"7", "8"}))

    started = set(schedule([startable(id) for id in range(1, 9)], (), 4, clashes(), guess=guess).start)
    assert len(started & {"5", "6"}) == len(started & {"7", "8"}) == 1


def test_a_guess_never_puts_a_task_before_a_more_urgent_one():
    tasks = [startable(id, "high" if id < 5 else "low") for id in range(1, 9)]
    assert schedule(tasks, (), 4, clashes(), guess=lambda *pair: 0.3 * (pair == ("1", "2"))).start == (
        "1",
        "3",
        "4",
        "2",
    )


def test_an_overdue_task_goes_first():
    tasks = [startable(1, "high", unblocks=5), startable(2, "low", overtaken=MOST_OVERTAKEN)]
    assert schedule(tasks, (), 1, clashes()).start == ("2",)


def test_nothing_starts_that_would_keep_an_overdue_task_waiting():
    tasks = [startable(1, overtaken=MOST_OVERTAKEN), startable(2), startable(3)]
    chosen = schedule(tasks, ["9"], 2, clashes("19", "12"))
    assert (chosen.start, chosen.yields) == (("3",), {"2": "1"})


def test_nobody_stands_back_for_a_task_that_waits_on_a_person():
    tasks = [startable(1, overtaken=MOST_OVERTAKEN), startable(2)]
    assert schedule(tasks, ["9"], 2, clashes("19", "12"), resting=["9"]).start == ("2",)


def test_a_stream_of_better_tasks_that_all_clash_with_it_does_not_starve_a_task():
    def clash(one, other):
        return SimpleNamespace(likely="1" in (one, other), likelihood=float("1" in (one, other)))

    running, overtaken = ["2"], 0
    for newcomer in range(3, 30):
        tasks = [startable(1, "low", overtaken=overtaken), startable(newcomer, "high", unblocks=2)]
        started = schedule(tasks, running, 1, clash).start
        if "1" in started:
            break
        running, overtaken = list(started), overtaken + len(started)
    assert "1" in started
    assert overtaken == MOST_OVERTAKEN


@given(
    pairs=st.lists(st.lists(st.sampled_from("123456789"), min_size=2, max_size=2, unique=True).map("".join)),
    overtaken=st.lists(st.integers(0, 2 * MOST_OVERTAKEN), min_size=7, max_size=7),
    in_flight=st.sets(st.sampled_from("89")),
    free=st.integers(0, 5),
)
def test_every_task_gets_one_answer_and_no_likely_pair_runs_together(pairs, overtaken, in_flight, free):
    tasks, clash = [startable(id, overtaken=times) for id, times in enumerate(overtaken, 1)], clashes(*pairs)
    chosen = schedule(tasks, sorted(in_flight), free, clash)
    assert sorted([*chosen.start, *chosen.later, *chosen.clashes, *chosen.yields]) == list("1234567")
    assert len(chosen.start) == free or (len(chosen.start) < free and not chosen.later)
    assert not any(clash(one, other).likely for one in chosen.start for other in {*chosen.start, *in_flight} - {one})
    assert chosen.start or in_flight or not free


def test_the_pairs_compared_grow_no_faster_than_the_queue():
    def pairs_compared(length):
        asked, clash = [], clashes()
        tasks = [startable(id, overtaken=id % 9) for id in range(10, 10 + length)]
        schedule(tasks, ["1", "2"], 2, lambda *pair: asked.append(pair) or clash(*pair))
        return len(asked)

    assert pairs_compared(600) <= 3.1 * pairs_compared(200)
