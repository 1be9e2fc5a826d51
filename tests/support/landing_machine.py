"""Mixes what a user and their agents do with landings and kills, and checks the five rules of landing after each step.

Every file that anyone writes holds a word of its own, so each rule comes down to where a word may be, and must be.
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from aitboard.store import files
from aitboard.store.errors import Refused
from aitboard.workflow import recovery
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.land.land import land, land_unattended
from aitboard.workflow.land.pull_request import archive_merged
from aitboard.workflow.queue.sharing import Sharing
from aitboard.workflow.queue.unattended import Unattended
from support import killer
from support.askers import Scripted
from support.landings import sparse_file
from support.queues import use_tests
from support.repos import Repo
from support.shops import Shop

TASKS = 12
CONFIG, DEPENDENCY = "aitasks/metadata/project_config.yaml", "node_modules/dep/index.js"
# The line that can fail is not the last one. The others write into the dependencies, and note which code passed.
TESTS = f"""echo patched >> {DEPENDENCY}
test -z "$(git grep -l BROKEN -- parts)"
test -z "$(git grep -l NEEDS -- parts)" || test -f data/helper
git rev-parse HEAD >> "$PASSED"
echo finished"""
DEEDS = (
    *("nothing more", "an uncommitted file", "an ignored result", "archiving its task", "a secret", "a huge file"),
    *("breaking the tests", "needing an ignored file", "conflict markers", "switching the tests off", "only notes"),
    "merging the user's branch",
)
LANDERS = ("the queue", "a person")
TALLY = Counter()  # What the runs came to, which shows that they were not all refusals.


class Person(Scripted):
    """Takes the first answer offered, as Enter does, unless `wanted` is on offer."""

    def __init__(self, wanted=""):
        super().__init__()
        self.wanted = wanted

    def ask(self, question):
        offered = [choice.id for choice in question.choices]
        return self.wanted if self.wanted in offered else offered[0]


def in_a_child(work, writes):
    """Run `work` in a process of its own, which is killed just before its write of that number, if it gets so far."""
    if pid := os.fork():
        status = os.waitpid(pid, 0)[1]
        assert os.WIFSIGNALED(status) or not os.WEXITSTATUS(status), "an exception got out"
        return os.WIFSIGNALED(status)
    files._mutexes.clear()  # A file lock cannot be used across a fork.
    count = itertools.count(1)

    def watch(event, arguments):
        if killer.name_of(event, arguments) and next(count) == writes:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    try:
        work()
    except Refused:
        pass
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class LandingMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(prefix="aitboard-")).resolve()
        self.words = (f"word{number}x" for number in itertools.count())
        self.unpicked = list(range(TASKS, 0, -1))
        self.needed = {}  # For each task that was not aborted, the files that a landing must bring.
        self.made = []  # The words in all that the agents made.
        self.private, self.secrets = [], []  # The words that the user has not pushed, and those in secret files.
        self.draft = "draft\n"
        self.landed_by_the_queue = set()

    def teardown(self):
        shutil.rmtree(self.folder, ignore_errors=True)

    @initialize(method=st.sampled_from(["merge", "squash", "pull_request", "rebase"]))
    def project(self, method):
        self.shop = shop = Shop.open(self.folder / "shop")
        self.method, self.passed = method, self.folder / "passed"
        self.passed.touch()
        for id in range(2, TASKS + 1):
            shop.task(id)
        shop.commit("Begin", {".gitignore": "node_modules/\ndata/\n", "parts/0": "0\n", "draft.txt": self.draft})
        shop.write(DEPENDENCY, "mine\n")
        use_tests(shop, TESTS.replace("$PASSED", str(self.passed)), worktree_dir="../worktrees")
        shop.use_profile(create_worktree="true", base_branch="main", queue_lands="true", land_by=method)
        shop.profile("night", create_worktree="true", base_branch="main", headless="true", land_by=method)
        shop.save()
        self.origin, self.config = Repo(shop.share()), shop.read(CONFIG)
        shop.git("branch", "diary")
        self.diary, self.vouched = shop.head, {self.code(shop, "main")}

    def code(self, repo, commit):
        return "\n".join(row for row in repo.git("ls-tree", commit).split("\n") if "\tai" not in row)

    def in_flight(self):
        return sorted(self.needed.keys() & set(map(int, self.shop.snapshot().in_flight)))

    def tree(self, task):
        return Repo(self.folder / "worktrees" / f"t{task}_task")

    # What the user does.

    @rule(branch=st.sampled_from(["main", "diary"]))
    def user_commits_and_edits(self, branch):
        shop, word = self.shop, next(self.words)
        shop.git("switch", "-q", branch)
        shop.git("add", shop.write(f"{word}.txt", word))
        shop.git("commit", "-qm", "Private", f"{word}.txt")
        self.private.append((branch, word))
        self.draft = shop.write("draft.txt", f"{next(self.words)}\n").read_text()
        self.diary = shop.git("rev-parse", "diary")
        shop.git("switch", "-q", "main")
        self.vouched.add(self.code(shop, "main"))

    @precondition(lambda self: self.private and self.method != "pull_request")
    @rule()
    def user_pushes(self):
        self.shop.git("push", "-q", "origin", "main")
        self.private = [(branch, word) for branch, word in self.private if not self.has(self.shop, word, "main")]

    # What an agent does, and what comes of it.

    @precondition(lambda self: self.unpicked)
    @rule(deed=st.sampled_from(DEEDS), then=st.sampled_from([*LANDERS, "nobody"]))
    def agent_works(self, deed, then):
        task, word, other = self.unpicked.pop(), next(self.words), next(self.words)
        self.shop.claim(id=task)
        tree, own, written = self.tree(task), f"aitasks/t{task}_task.md", {f"parts/{task}": word}
        written |= {
            "breaking the tests": {f"parts/{task}": f"{word} BROKEN"},
            "needing an ignored file": {f"parts/{task}": f"{word} NEEDS", "data/helper": other},
            "conflict markers": {f"parts/{task}": f"<<<<<<< HEAD\n{word}\n=======\n>>>>>>> main\n"},
            "switching the tests off": {CONFIG: "test_command: 'true'\n"},
            "archiving its task": {own: None, own.replace("/", "/archived/"): tree.read(own)},
            "an ignored result": {"data/result": other},
        }.get(deed, {})
        tree.commit(f"Work (t{task})", {own: tree.read(own) + word} if deed == "only notes" else written)
        loose = {"an uncommitted file": f"parts/{task}b", "a secret": ".env.local", "a huge file": "model.bin"}.get(
            deed
        )
        if loose:
            tree.write(loose, other)
        if deed == "a huge file":
            sparse_file(tree.root / loose, 21)
        if deed == "merging the user's branch":
            tree.git("merge", "-q", "--no-edit", "diary")
        self.needed[task] = [] if deed == "only notes" else [f"parts/{task}", *filter(None, [loose])]
        self.made += [word, *([other] if deed in (*DEEDS[1:3], "a secret", "needing an ignored file") else [])]
        self.secrets += [other] if deed == "a secret" else []
        if then != "nobody":
            self.land(task, then, writes=0)

    @precondition(lambda self: self.in_flight())
    @rule(data=st.data(), by=st.sampled_from(LANDERS))
    def waiting_work_is_landed(self, data, by):
        self.land(data.draw(st.sampled_from(self.in_flight())), by, writes=0)

    @precondition(lambda self: self.unpicked)
    @rule(deed=st.sampled_from(DEEDS[:4]), by=st.sampled_from(LANDERS), writes=st.integers(1, 20), undo=st.booleans())
    def a_landing_is_killed(self, deed, by, writes, undo):
        task = self.unpicked[-1]
        self.agent_works(deed=deed, then="nobody")
        self.land(task, by, writes)
        self.nothing_is_lost()
        context = self.shop.context("night")
        for run in recovery.interrupted(context):
            TALLY["recovered"] += 1
            recovery.recover(context, Person(recovery.UNDO if undo else recovery.FINISH), run)
        assert not recovery.interrupted(context)

    def land(self, task, by, writes):
        def as_the_queue():
            context = self.shop.context("night")
            with Sharing(context, print).landing(context.reader.read(), str(task)):
                land_unattended(context, Unattended(print), str(task))

        work = as_the_queue if by == "the queue" else lambda: land(self.shop.context(), Person(), str(task))
        before = self.shop.git("rev-parse", "main"), self.origin.git("for-each-ref", "refs/heads/aitask/")
        killed = in_a_child(work, writes)
        after = self.shop.git("rev-parse", "main"), self.origin.git("for-each-ref", "refs/heads/aitask/")
        TALLY["killed" if killed else "refused" if before == after else "landed or pushed"] += 1
        if by == "the queue" and before != after:
            self.landed_by_the_queue.add(task)

    @precondition(lambda self: self.in_flight())
    @rule(data=st.data())
    def user_discards(self, data):
        del self.needed[task := data.draw(st.sampled_from(self.in_flight()))]
        abort(self.shop.context(), Person("discard"), str(task))

    @precondition(lambda self: self.origin.git("for-each-ref", "refs/heads/aitask/"))
    @rule()
    def maintainer_merges(self):
        branch = self.origin.git("for-each-ref", "--count=1", "--format=%(refname)", "refs/heads/aitask/")
        tree = self.origin.git("merge-tree", "--write-tree", "main", branch)
        self.origin.git("update-ref", "refs/heads/main", self.origin.git("commit-tree", "-pmain", "-mSquash", tree))
        self.origin.git("update-ref", "-d", branch)
        archive_merged(self.shop.context(), Person())

    # The rules.

    @invariant()
    def the_rules_hold(self):
        self.the_users_files_are_untouched()
        self.only_what_passed_has_landed()
        self.nothing_private_is_published()
        self.nothing_is_lost()
        self.what_landed_is_whole_and_is_work()

    def has(self, repo, word, *refs):
        return bool(repo.git("log", *refs, "--format=%h", f"-S{word}"))

    def history(self, repo):
        return repo.git("log", "--all", "--patch", "--diff-merges=on", "--format=")

    def the_users_files_are_untouched(self):
        assert (self.shop.read(DEPENDENCY), self.shop.read("draft.txt")) == ("mine\n", self.draft), "rule 1"

    def only_what_passed_has_landed(self):
        shop, pushed = self.shop, self.origin.git("for-each-ref", "--format=%(refname)", "refs/heads/aitask/").split()
        passed = {self.code(shop, commit) for commit in set(self.passed.read_text().split())}
        for repo, ref in ((shop, "main"), *((self.origin, ref) for ref in pushed)):
            assert self.code(repo, ref) in passed | self.vouched, f"rule 2: {ref} was not tested"
            assert not self.grep(repo, ref, "BROKEN|NEEDS"), f"rule 2: {ref} fails its tests"
        assert shop.read(CONFIG) == self.config, "rule 2: the test command changed"

    def grep(self, repo, ref, pattern):
        words = ["git", "grep", "-lE", pattern, ref, "--", "parts"]
        return subprocess.run(words, cwd=repo.root, capture_output=True).stdout

    def nothing_private_is_published(self):
        published, mirrored = self.history(self.origin), self.history(self.shop)
        assert not [word for _, word in self.private if word in published], "rule 3: a commit of the user's left"
        assert not [word for word in self.secrets if word in mirrored], "rule 3: a ref holds a secret"
        assert self.shop.git("rev-parse", "diary") == self.diary, "rule 3: another branch moved"

    def saved_packs(self):
        """Return all that the packs of saved work hold."""
        (packs := self.folder / "objects/pack").mkdir(parents=True)
        for file in self.shop.root.glob(".git/aitboard-saved/**/pack-*"):
            (packs / file.name).symlink_to(file)
        words, env = ["git", "cat-file", "--batch-all-objects", "--batch"], {"GIT_OBJECT_DIRECTORY": str(packs.parent)}
        found = subprocess.run(words, cwd=self.shop.root, env=os.environ | env, capture_output=True, check=True)
        shutil.rmtree(packs.parent)
        return found.stdout.decode(errors="replace")

    def nothing_is_lost(self):
        history = self.history(self.shop) + self.saved_packs()
        for word in (word for word in self.made if word not in history):
            search = subprocess.run(["grep", "-rqF", word, self.folder])
            assert not search.returncode, f"rule 4: {word} is gone"

    def what_landed_is_whole_and_is_work(self):
        base = self.origin if self.method == "pull_request" else self.shop
        landed = base.git("ls-tree", "-r", "--name-only", "main").split("\n")
        for task in self.needed.keys() - set(self.in_flight()):
            assert set(self.needed[task]) <= set(landed), f"rule 5: t{task} is finished without all of its files"
            assert self.needed[task] or task not in self.landed_by_the_queue, f"rule 5: t{task} changed only notes"
        assert not self.grep(base, "main", "^<<<<<<<"), "rule 5: conflict markers landed"
