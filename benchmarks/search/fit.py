"""Fit and measure "looks done", the likely files and the queue's order, each repository with weights fitted without it.

    python benchmarks/search/fit.py done DONE_JSONL_XZ HISTORIES CACHE
    python benchmarks/search/fit.py files UNPLANNED_JSONL_XZ MIRRORS CACHE

HISTORIES has a git checkout OWNER+NAME/history without the tracker's ids, with hashes.json to map the original commits
to its own. MIRRORS has a git directory OWNER+NAME/repo. CACHE keeps the indexes for the next run. The last line of
each part gives the weights fitted to all the repositories.
"""

import calendar
import itertools
import json
import lzma
import math
import re
import sqlite3
import sys
import time
from pathlib import Path

import numpy as np

from aitboard.checks.admission import guesses, likely_files
from aitboard.checks.admission.result import Clash
from aitboard.checks.code import Code
from aitboard.checks.redundancy import done, matching
from aitboard.checks.search import indexing
from aitboard.checks.search.index import SearchIndex
from aitboard.checks.search.terms import term_list
from aitboard.store.formats.task import parse_task
from aitboard.store.project import Project
from aitboard.workflow.queue.schedule import Startable, schedule


def opened(git: Path, cache: Path, head: str) -> tuple[Code, SearchIndex]:
    (cache / head).mkdir(parents=True, exist_ok=True)
    code, index = Code(Project(git, cache / head)), SearchIndex(sqlite3.connect(cache / head / "index.db"))
    indexing.index_messages(index, code.project.git, code.history(head))
    return code, index


def table(rows, names):
    return np.array([[row.get(name, 0) for name in names] for row in rows], dtype=float)


def logistic(rows, outcomes, names, penalty=3.0):
    """The first name is that of the bias. The others are penalised in units of their spread."""
    x, y, weights = table(rows, names), np.array(outcomes, dtype=float), np.zeros(len(names))
    ridge = np.diag(penalty * x.var(axis=0) + 1e-6)
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ weights))
        weights -= np.linalg.solve((x.T * (p * (1 - p))) @ x + ridge, x.T @ (p - y) + ridge @ weights)
    return dict(zip(names, weights.round(1).tolist(), strict=True))


def ranking(tasks, names, penalty=3.0):
    """Fit weights under which each task's changed files take most of its odds. A task with many counts little more."""
    x = table([each for task in tasks for each in task["signs"].values()], names)
    y = np.array([(path in t["changed"]) / len(t["changed"]) ** 0.7 for t in tasks for path in t["signs"]])
    owner = np.repeat(range(len(tasks)), [len(task["signs"]) for task in tasks])
    starts, weights = np.flatnonzero(np.diff(owner, prepend=-1)), np.zeros(len(names))
    totals = np.add.reduceat(y, starts)
    for _ in range(25):
        odds = np.exp(x @ weights)
        share = odds / np.add.reduceat(odds, starts)[owner]
        expected, mean = share * totals[owner], np.add.reduceat(x * share[:, None], starts)
        curve = (x.T * expected) @ x - (mean.T * totals) @ mean + penalty * np.eye(len(names))
        weights -= 0.4 * np.linalg.solve(curve, x.T @ (expected - y) + penalty * weights)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def done_tasks(snapshot, histories, cache, kept):
    """Yield each task with its candidates' signs. `kept` is how many parts of a message count: 2, 1 or 0."""
    git = histories / snapshot["repository"].replace("/", "+") / "history"
    new = json.loads((git / "hashes.json").read_text())
    code, index = opened(git, cache, head := new[snapshot["head"]])
    history = code.history(head)
    written = (calendar.timegm(time.strptime(task["created_at"], "%Y-%m-%d %H:%M")) for task in snapshot["tasks"])
    starts = [history.as_of(moment + 59) or 0 for moment in written]
    indexing.index_changes(index, code.project.git, history, indexing.recent_commits(history, min(starts)))
    sqlite3.connect(cache / head / "index.db").backup(scratch := sqlite3.connect(":memory:"))
    index = SearchIndex(scratch)
    for id in history.ids if kept < 2 else ():
        index.messages.put(id, index.messages.get(id)[0] * kept, ())
    for number, task in enumerate(snapshot["tasks"]):
        index.tasks.put(str(number), term_list(task["title"]), term_list(task["text"]))
    matcher = matching.Matcher(index, history)
    for number, (task, start) in enumerate(zip(snapshot["tasks"], starts, strict=True)):
        signs = {commit: matcher.signs(str(number), commit) for commit in matcher.commits_like(str(number), start)}
        work = {history.numbers.get(new[commit]) for commit in task["commits"] + task["merges"]}
        yield {**snapshot, "signs": signs, "work": work, "done": task["truth"] == "done"}


def fit_done(snapshots, histories, cache):
    sets = [[task for each in snapshots for task in done_tasks(each, histories, cache, kept)] for kept in (2, 1, 0)]

    def fit(left_out):
        def fit_part(tasks, part, names):
            kept = (task for task in tasks if task["repository"] != left_out)
            pairs = [(each[part], t["done"] and n in t["work"]) for t in kept for n, each in t["signs"].items()]
            pairs = [pair for pair in pairs if pair[0]]
            return logistic(*zip(*pairs, strict=True), list(names))

        # Subjects alone are learned from too, since many projects write no more.
        return fit_part([*sets[0], *sets[1]], 0, matching.WEIGHTS), fit_part(sets[2], 1, matching.CHANGE_WEIGHTS)

    def judge(tasks, weights, likely=done.LIKELY):
        for _, group in itertools.groupby(tasks, lambda task: task["head"]):
            backlog = dict(enumerate(group))
            scores = {
                key: {n: s for n, each in task["signs"].items() if (s := each.score(*weights)) >= done.WORTH_SHOWING}
                for key, task in backlog.items()
            }
            for key, task in backlog.items():
                called, commits = done.best_matches(scores, likely).get(key, (False, [-1]))
                yield task["done"], called, commits[0] in task["work"]

    def figures(results):
        finished, to_do = ([each for each in results if each[0] is truth] for truth in (True, False))
        found, wrong, first = (np.mean([r[at] for r in rs]) for rs, at in ((finished, 1), (to_do, 1), (finished, 2)))
        return f"found {found:.3f}, false alarms {wrong:.3f}, right commit {first:.3f} ({len(finished)}, {len(to_do)})"

    fitted = {name: fit(name) for name in sorted({snapshot["repository"] for snapshot in snapshots})}

    def held_out(tasks, names=fitted, likely=done.LIKELY):
        groups = ((name, [task for task in tasks if task["repository"] == name]) for name in names)
        return figures([result for name, group in groups for result in judge(group, fitted[name], likely)])

    for name in fitted:
        print(f"{name}: {held_out(sets[0], [name])}")
    for label, tasks in zip(("whole messages", "subjects only", "no messages"), sets, strict=True):
        print(f"all, {label}: {held_out(tasks)}")
    for likely in (-2, -1.25, -1, -0.5, 0, 1):
        print(f"all, threshold {likely}: {held_out(sets[0], likely=likely)}")
    print(fit(None))


def episode_tasks(episode, mirrors, cache):
    code, index = opened(mirrors / episode["repo"].replace("/", "+") / "repo", cache, head := episode["head"])
    indexing.index_files(index, code.project.git, head)
    guesser = likely_files.FileGuesser(index, code.history(head), code.files(head))
    for task in episode["tasks"]:
        signs = guesser.signs(task["title"], task["text"]).items()
        counted = {path: each for path, each in signs if not re.search(episode["left_out"], path)}
        terms = guesses.telling_terms(index, task["title"], task["text"])
        yield {**task, "repo": episode["repo"], "signs": counted, "terms": terms}


def rounds_of_four(chances):
    """Let the scheduler start twelve tasks, two at a time as a queue does by default, and return who ran together."""
    waiting = {str(n): Startable(parse_task(f"t{n}_task.md", "---\nstatus: Ready\n---\n")) for n in range(1, 13)}
    while len(waiting) > 4:
        busy = []
        while len(busy) < 4:
            busy += schedule([*waiting.values()], busy, 2, lambda _, b: Clash(b), guess=lambda *p: chances[p]).start
            waiting = {id: each for id, each in waiting.items() if id not in busy}
        yield set(busy)
    yield set(waiting)


def fit_files(episodes, mirrors, cache):
    groups = [list(episode_tasks(episode, mirrors, cache)) for episode in episodes]
    tasks, names = [task for group in groups for task in group], sorted({episode["repo"] for episode in episodes})

    def fit(left_out):
        return ranking([task for task in tasks if task["repo"] != left_out and task["signs"]], [*likely_files.WEIGHTS])

    for name in names:
        weights = fit(name)
        for task in (task for task in tasks if task["repo"] == name):
            task["guess"] = guesses.Guess(likely_files.best_files(task["signs"], weights), task["terms"])
            task["recall"] = len(set(list(task["guess"].files)[:5]) & set(task["changed"])) / len(task["changed"])
    for name in (*names, "all"):
        shares = [task["recall"] for task in tasks if name in (task["repo"], "all")]
        print(f"{name}: files {np.mean(shares):.3f}, any right {np.mean(np.array(shares) > 0):.2f} ({len(shares)})")
    print(fit(None))

    def pairs(group):
        for a, b in itertools.permutations(group, 2):
            yield (a["id"], b["id"]), (a["guess"], b["guess"], abs(int(a["id"]) - int(b["id"])))

    def fit_pairs(left_out):
        rows = [
            (guesses.pair_signs(*facts), list(pair) in episode["same_lines"])
            for episode, group in zip(episodes, groups, strict=True)
            for pair, facts in pairs(group)
            if episode["repo"] != left_out and int(pair[0]) < int(pair[1])
        ]
        return logistic(*zip(*rows, strict=True), list(guesses.PAIR_WEIGHTS))

    fitted, met = {name: fit_pairs(name) for name in names}, []
    for episode, group in zip(episodes, groups, strict=True):
        guesses.PAIR_WEIGHTS.update(fitted[episode["repo"]])
        played = list(rounds_of_four({pair: guesses.clash_chance(*facts) for pair, facts in pairs(group)}))
        met += ((episode["repo"], any(set(pair) <= each for each in played)) for pair in episode["same_lines"])
    for name in (*names, "all"):
        together = [ran for repo, ran in met if name in (repo, "all")]
        print(f"{name}: together {math.fsum(together) / (len(together) * 3 / 11):.2f} ({len(together)} pairs)")
    print(fit_pairs(None))


if __name__ == "__main__":
    part, data, repositories, kept_indexes = sys.argv[1:]
    with lzma.open(data, "rt", encoding="utf-8") as lines:
        fit_part = {"done": fit_done, "files": fit_files}[part]
        fit_part([json.loads(line) for line in lines], Path(repositories).resolve(), Path(kept_indexes))
