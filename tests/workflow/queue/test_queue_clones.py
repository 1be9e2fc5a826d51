from support.two_clones import run_from_two_clones


def test_two_clones_land_each_task_once_on_a_base_that_passes_though_a_runner_is_killed(tmp_path, worker):
    outcome = run_from_two_clones(tmp_path, worker, tasks=6)
    once = dict.fromkeys("123456", 1)
    assert (outcome.landings, outcome.parts, outcome.broken) == (once, list(range(7)), []), outcome.logs
    assert (outcome.starts, outcome.clones) == (once, 2), outcome.logs
