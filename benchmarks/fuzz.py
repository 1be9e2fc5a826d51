"""Feed mutated files to the readers, looking for crashes and slow inputs. The same seed gives the same inputs.

python benchmarks/fuzz.py [--runs 20000] [--seed 1] [READER ...]
"""

import argparse
import os
import random
import sys
import time
import traceback

from aitboard.checks.admission.surface import planned
from aitboard.checks.prose.co_changes import CoChanges
from aitboard.checks.prose.paths import FileIndex
from aitboard.store.errors import FormatError
from aitboard.store.files import decode
from aitboard.store.formats import frontmatter
from aitboard.store.formats.ids import ids_in_subject
from aitboard.store.formats.nodes import parse_json
from aitboard.store.formats.plans import parse_plan
from aitboard.store.formats.profiles import Profile
from aitboard.store.formats.references import read_reference
from aitboard.store.formats.schema import parse_settings, read_section
from aitboard.store.formats.settings import BoardConfig, Settings
from aitboard.store.formats.task import parse_task
from aitboard.store.state.locks import parse_lock
from aitboard.store.trackers import backlog_md, beads, checklist, github, task_master
from aitboard.store.trackers.exports import export_text
from aitboard.store.trackers.imported_files import Placement, imported_files
from aitboard.store.trackers.origins import KnownOrigins, old_id
from aitboard.workflow.backlog.import_plan import LocalTasks, plan_import

SLOW_SECONDS = 3.0  # A front matter is parsed a dozen times in one run.
TASK = b"""---
status: Ready  # for now
Priority: 'high'
depends: [10_2, t3, "4"]
labels:
  - ui
  - caf\xc3\xa9
notes: |
  two
  lines
created_at: 2026-08-18 12:36
boardidx: -1024
file_references: [lib/auth.py:3-9^20-22, {a: b}, 010]
---
Fix lib/auth.py.
"""
LOCK = b"task_id: 4_2\nlocked_by: a@b.c\nlocked_at: 2026-08-18 12:36\nhostname: h\npid: 12\npid_starttime: -\n"
PLANS = [
    b"---\nTask: a: b\nedits: [lib/auth.py:3, web/[id]/*.tsx, '*.md', lib/{a,b}.py]\n---\n1. Update `lib/auth.py`\n",
    b"---\nedits:\n  - lib/\n  - **/*.py # all\n---\n## Files\n| a | [b](lib/cart.py) |\n```sh\nrun Makefile\n```\n",
]
SETTINGS = (
    b"test_command: ! grep -q ' #x' a  # why\nsetup_command:\n  - [ -f a ]\n  - 'b'\ntmux: {default_session: a}\n"
)
COLUMNS = b'{"columns": [{"id": "a", "title": "Now"}], "column_order": ["a"]}'
BEADS = (
    b'{"id":"a-1","title":"One","status":"open","priority":1,"labels":["ui"],"created_at":"2026-01-05T09:30:00Z"}\n'
    b'{"id":"a-1.2","title":"Two","comments":[{"text":"Hi"}],"dependencies":[{"depends_on_id":"a-1","type":"blocks"}]}\n'
)
TASK_MASTER = (
    b'{"master": {"tasks": [{"id": 1, "title": "One", "status": "done", "details": "So.", "subtasks": [\n'
    b'{"id": 1, "title": "A"}, {"id": 2, "title": "B", "dependencies": [1, "1.1"]}]}],\n'
    b'"metadata": {"created": "2026-01-05"}}}'
)
CHECKLIST = (
    b"## Set up\n- [ ] T001 [P] One\n  more\n  * [x]* 1.2 **Two**\n- [>] T2 Three (depends on T001-T2)\n```\n```\n"
)
ISSUES = b'[{"number": 1, "title": "One", "body": "Blocked by #2 <!-- a -->\\n- [ ] #3", "comments": [{"body": "Hi"}]}]'
BACKLOG_MD = (
    b"---\nid: task-epic-1.2\ntitle: Fix #1\nassignee: [@ann]\n---\n## Description\n## Implementation Plan\nSo.\n"
)
INDEX = FileIndex(["lib/auth.py", "lib/cart.py", "web/[id]/page.tsx", "Makefile", "README.md", "a" * 60])
PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t :,-?[]{}#&*!|>'\"%@`\\/.^_(0a\x00\x1b\x7f\xff"),
    *(b"---\n", b"...\n", b": ", b"- ", b"? ", b"\r\n", b"&a ", b"*a", b"!!str ", b"!<x> ", b"<<: ", b"|+\n", b">2\n"),
    *(b'"\\ud800"', b'"\\U00110000"', b'"\\0"', b"%YAML 1.3\n", b"%TAG ! %ff\n", b"<<<<<<< a\n", b">>>>>>> b\n"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xc2\x85", b"\xe2\x80\xa8", b"\xf4\x80\x80\x8a", b"\xd9\xa4", b"\xc4\xb0"),
    *(b"../", b"**/", b"[z-a]", b"{a,b}", b"(t1", b"status: ", b"edits: ", b"9999-12-31", b"0001-01-01", b"9" * 30),
]


def front_matter(data):
    """A task that reads can be edited, or refuses. After an edit it says what was set, and the rest as before."""
    text, encoding = decode(data)
    assert encoding.encode(text) == data
    before = parse_task("aitasks/t1_a.md", text)
    labels = [*frontmatter.split(text).parse().get("labels").items(), "new"]
    edited = frontmatter.edit(text, {"status": "Done", "labels": labels, "boardidx": None})
    after = parse_task("aitasks/t1_a.md", decode(encoding.encode(edited))[0])
    assert (after.status, after.position, "new" in after.labels) == ("Done", None, True)
    assert (after.depends, after.references) == (before.depends, before.references)
    assert frontmatter.split(edited).body == frontmatter.split(text).body


def reference(data):
    text = os.fsdecode(data)
    found = read_reference(text)
    assert bool(found.path) != bool(found.invalid)
    assert not found.path.startswith("/") and ".." not in found.path.split("/")
    ids_in_subject(text)


def lock(data):
    found = parse_lock("1", data)
    found.process.liveness()
    str(found)
    if len(written := found.render()) <= frontmatter.MAX_FRONT_MATTER:
        assert parse_lock("1", written).process.pid == found.process.pid


def plan(data):
    planned(parse_plan("aiplans/p1_a.md", decode(data)[0]), INDEX, CoChanges([]))


def settings(data):
    for section in (Settings, Profile):
        read_section(section, parse_settings(decode(data)[0]))


def columns(data):
    BoardConfig(**read_section(BoardConfig, parse_json(decode(data)[0])).values).ordered()


def importing(parse):
    """Each task that is read can be written, and a second import knows it by the origin in its file."""

    def read(data):
        source = parse(export_text(data, "file"))
        new = plan_import(source, LocalTasks(KnownOrigins({}), {}, {}, ["feature"])).new
        files = [next(iter(imported_files(source.tracker, task, Placement("1")).items())) for task in new]
        known = KnownOrigins({parse_task(*file).origin: str(number) for number, file in enumerate(files, 1)})
        assert not plan_import(source, LocalTasks(known, {}, {}, ["feature"])).new
        for task in new:
            old_id(task.origin)

    return read


def backlog_md_task(data):
    backlog_md.description_and_plan(backlog_md.parse_task_file(decode(data)[0], "task-1 - One", "tasks").body)


READERS = {
    "settings": (settings, [SETTINGS]),
    "columns": (columns, [COLUMNS]),
    "beads": (importing(lambda text: beads.parse_beads(text, "file")), [BEADS]),
    "task-master": (importing(lambda text: task_master.parse_task_master(text, "file", {})), [TASK_MASTER]),
    "checklist": (importing(lambda text: checklist.parse_checklist(text, "tasks.md", {})), [CHECKLIST]),
    "github": (importing(lambda text: github.parse_issues(text, "file")), [ISSUES]),
    "backlog-md": (backlog_md_task, [BACKLOG_MD]),
    "front-matter": (front_matter, [TASK, TASK.replace(b"\n", b"\r\n"), TASK.decode().encode("utf-16")]),
    "reference": (reference, [b"lib/auth.py:3-9^20-22", b"..\\a b\\c.txt:1", b"Fix (t1, t2_3 Phase 1)"]),
    "lock": (lock, [LOCK]),
    "plan": (plan, PLANS),
}


def mutated(chance, data):
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        start = chance.randrange(len(data) + 1)
        end = min(len(data), start + chance.choice([0, 0, 1, 3, 20]))
        piece = chance.choice([b"", chance.choice(PIECES), chance.choice(PIECES), data[end : end + 12]])
        # Long runs find the patterns that take quadratic time.
        if chance.random() < 0.004:
            piece += chance.choice([b"", *PIECES])
            piece *= 60_000 // max(1, len(piece))
        data = data[:start] + piece + data[end:]
    return data


def fuzz(name, runs, seed):
    read, samples = READERS[name]
    chance, refused, crashes, slow, slowest = random.Random(seed), 0, {}, 0, 0.0
    for run in range(runs):
        data = mutated(chance, chance.choice(samples))
        start = time.process_time()
        try:
            read(data)
        except FormatError:
            refused += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            crashes.setdefault(f"{type(error).__name__} at {place.filename}:{place.lineno}", []).append(data)
        seconds = time.process_time() - start
        slowest = max(slowest, seconds)
        if seconds > SLOW_SECONDS:
            slow += 1
            print(f"  run {run} took {seconds:.1f} s: {len(data)} bytes, mostly {data[len(data) // 2 :][:24]!r}")
    for place, inputs in crashes.items():
        print(f"  {len(inputs)} of {place}: {min(inputs, key=len)[:500]!r}")
    crashed = sum(map(len, crashes.values()))
    print(f"{name}: {runs} inputs, {refused} refused, {crashed} crashed, {slow} slow; slowest {slowest:.2f} s")
    return crashed + slow


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--runs", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.readers) - set(READERS):
        parser.error(f"unknown reader {min(unknown)}")
    sys.exit(sum(fuzz(name, options.runs, options.seed) for name in options.readers or READERS) > 0)


if __name__ == "__main__":
    main()
