"""The demo's agent is a script, not a model. It plans, asks, edits, commits and says done through the real commands."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import textwrap
import time
from pathlib import Path

from ...store.runner import Command
from ...store.text import listed, visible
from ...workflow.agent.connect import edit_hook_command
from .backlog import STORIES
from .code import CodeEdit
from .opinions import scripted_audit

_ROUNDS = {"low": 0, "medium": 5, "high": 45}  # Of pretending to test, by the task's effort.
_COMMENT = re.compile(r"^\d+\. On ([^\s:]+)(?::(\d+))?.*\n(?:> .*\n)?(.+)", re.M)
_DEBUG_LINE = re.compile(r"^ *(?:print|console\.log)\(.*\n", re.M)
_BANNER = """\
SCRIPTED DEMO AGENT: no model is involved.
Type `crash` at its prompt, or press Ctrl+C, to see the board notice.
Back to the board: tmux's prefix key, then l (or d, if the board is outside tmux).
"""


def _run(*words: str) -> str:
    print("$", shlex.join(words), flush=True)
    result = Command(words).run(None)
    output = f"{result.text}\n{result.errors}".strip()
    if output and "--json" not in words:
        print(output, flush=True)
    return result.text


def _muse(text: str) -> None:
    print(f"· {text}", flush=True)
    time.sleep(float(os.environ.get("AITBOARD_DEMO_PACE") or 1))


def _remark(path: str, text: str) -> str:
    return {".ts": "// {}\n", ".md": "<!-- {} -->\n"}.get(Path(path).suffix, "# {}\n").format(text)


def _edit(rewrite: CodeEdit) -> None:
    """Make an edit as a real agent program does: the edit hook hears of it first, and its advice is shown."""
    given = {"file_path": rewrite.path, "old_string": rewrite.old, "new_string": rewrite.new}
    call = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), "tool_name": "Edit", "tool_input": given}
    said = Command(edit_hook_command()).run(None, json.dumps(call).encode()).text
    rewrite.apply(Path.cwd())
    _muse(f"editing {rewrite.path}")
    width = min(shutil.get_terminal_size().columns - 1, 76)
    for row in json.loads(said)["hookSpecificOutput"]["additionalContext"].split("\n") if said else ():
        print(textwrap.fill(row, width, initial_indent="  ! ", subsequent_indent="  !   "), flush=True)


def _next_message() -> str:
    """A program with no preset gets each message on one line, with a picture for each line break."""
    return input("> ").replace(visible("\n"), "\n").strip()


class Script:
    def __init__(self, task: str, brief: Path) -> None:
        self._task, self._brief = task, brief.read_text("utf-8")
        self._notes = brief.with_name("plan.md")
        self._facts = json.loads(_run("aitboard", "show", task, "--json"))
        self._title: str = self._facts["title"]
        self._story = next((story for story in STORIES if (story.id, story.name) == (task, self._title)), None)

    def _files(self) -> list[str]:
        """Return the files of its plan, else those of its task, else a note of its own."""
        named = re.search(r"`(/[^`]*/p\d[^`/]*\.md)`", self._brief)
        plan = Path(named[1]).read_text("utf-8") if named and Path(named[1]).exists() else ""
        text = plan.partition("\n---")[0] or " ".join([self._facts["description"], *self._facts["file_references"]])
        found = re.findall(r"(?<![\w/.])(?:[\w-]+/)*[\w-]+\.(?:py|ts|md)\b", text)
        usable = (path for path in found if Path(path).is_file() or plan.startswith("---"))
        return list(dict.fromkeys(usable)) or [f"notes/t{self._task}.md"]

    def plan(self, request: str = "") -> None:
        files, written = self._files(), self._story.plan if self._story else ""
        for path in files:
            _muse(f"reading {path}")
        steps = "\n".join(f"{number}. Change `{path}`." for number, path in enumerate(files, 1))
        parts = [f"---\nedits: [{', '.join(files)}]\n---", "## Steps", written.partition("Steps")[2].strip() or steps]
        if rows := re.findall(r"^ +- `(.+)`: *$", self._brief, re.M):
            parts += [
                "## Evidence review",
                "\n".join(f"- `{row}`: read again; the steps allow for it." for row in rows),
            ]
        if request:
            parts += ["## Changes asked for", request.partition("again: ")[2]]
        self._notes.write_text("\n\n".join(parts) + "\n", "utf-8")
        _run("aitboard", "plan", "submit", self._task, "--file", str(self._notes))

    def implement(self, answer: str = "") -> None:
        if self._story and self._story.question and not answer:
            question, *choices = self._story.question
            _run("aitboard", "ask", question, *(f"--choice={choice}" for choice in choices))
            return
        marks = [CodeEdit(path, "", _remark(path, f"t{self._task}: {self._title}")) for path in self._files()]
        work = (self._story and self._story.work) or marks
        for rewrite in (*work, *([CodeEdit(work[0].path, "", _remark(work[0].path, answer))] if answer else [])):
            _edit(rewrite)
        rounds = (self._story and self._story.rounds) or _ROUNDS[self._facts["effort"]]
        for number in range(1, rounds + 1):
            print(f"\r· pretending to test ({number}/{rounds})", end="\n" if number == rounds else "", flush=True)
            time.sleep(float(os.environ.get("AITBOARD_DEMO_PACE") or 1))
        changed = listed(sorted({rewrite.path for rewrite in work}))
        self._finish(
            self._title[0].upper() + self._title[1:], f"Changed {changed}." + (answer and f" As you decided: {answer}")
        )

    def answer_comments(self, message: str) -> None:
        """Write each comment above the line that it is about. Later lines go first, so that none moves."""
        for path, number, text in sorted(_COMMENT.findall(message), key=lambda found: -int(found[1] or 0)):
            rows = Path(path).read_text("utf-8").splitlines(keepends=True) if Path(path).is_file() else []
            row = rows[min(int(number or 1), len(rows)) - 1] if rows else ""
            path = path if rows else self._files()[0]
            _edit(CodeEdit(path, row, row[: len(row) - len(row.lstrip(" "))] + _remark(path, f"Review: {text}") + row))
        self._finish("Deal with the review", "Wrote each comment into the code.")

    def fix_tests(self) -> None:
        """Take out debug output, which is the one fault that the demo's tests can find in its work."""
        for path in self._files():
            for row in _DEBUG_LINE.findall(Path(path).read_text("utf-8")) if Path(path).is_file() else ():
                _edit(CodeEdit(path, row, ""))
        self._finish("Remove the debug output", "Removed the debug output that failed the tests.")

    def resolve(self, base: str) -> None:
        """Merge the base, and keep both sides of every conflict."""
        _run("git", "merge", "--no-edit", base)
        for path in map(Path, _run("git", "diff", "--name-only", "--diff-filter=U").splitlines()):
            _muse(f"resolving {path}")
            path.write_text(re.sub(r"^[<=>|]{7}.*\n", "", path.read_text("utf-8"), flags=re.M), "utf-8")
        self._finish(f"Merge {base}", f"Merged {base}, and kept both sides of each conflict.")

    def _finish(self, subject: str, summary: str) -> None:
        _run("git", "add", "--all")
        _run("git", "commit", "--quiet", "-m", f"{subject} (t{self._task})")
        _run("aitboard", "done", self._task, "--summary", summary)

    def hear(self, said: str) -> bool:
        """Act on a message, and return False if the script has no answer to it."""
        if long := re.search(r"The whole message is in (.+)$", said):
            said = Path(long[1]).read_text("utf-8")
        if said == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        elif answer := re.search(r"The user answers: (.+)", said):
            self.implement(answer[1])
        elif "has reviewed" in said:
            self.answer_comments(said)
        elif "stop here" in said:
            raise SystemExit(0)
        elif "change the plan" in said:
            self.plan(said)
        elif "is approved" in said:
            self.implement()
        elif base := re.search(r"Merge (\S+) into this branch", said):
            self.resolve(base[1])
        elif "cannot land" in said:
            self.fix_tests()
        elif "has landed" in said:
            _muse("noted")
        else:
            return False
        return True

    def converse(self) -> None:
        news = re.search(r"## Latest word from the user\n\n(.*?)\n\n## ", self._brief, re.S)
        waiting = "is being reviewed" in self._brief
        if not (waiting or (news and not news[1].startswith("aitboard:") and self.hear(news[1]))):
            self.implement() if re.search(r"The plan at `.+` is approved", self._brief) else self.plan()
        while True:
            if not self.hear(_next_message()):
                print("A script cannot act on that, but it arrived.")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    brief = Path(os.environ["AITBOARD_BRIEF"])
    if answer := scripted_audit(brief.read_text("utf-8")):
        print(answer)
        return
    print(_BANNER, flush=True)
    with contextlib.suppress(EOFError):
        if task := os.environ.get("AITBOARD_TASK"):
            Script(task, brief).converse()
        print(brief.read_text("utf-8"), "A real agent would now review this.", sep="\n")


if __name__ == "__main__":
    main()
