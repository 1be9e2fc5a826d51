"""The demo's agent: a script, not a model. It plans, waits, edits and commits through the real commands."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

DEMO_PID = "AITBOARD_DEMO_PID"
_ROUNDS = {"low": 3, "medium": 6, "high": 45}  # Of pretending to work, by the task's effort.
_BANNER = """\
SCRIPTED DEMO AGENT: no model is involved.
Type `crash` at its prompt, or press Ctrl+C, to see the board notice.
Back to the board: tmux's prefix key, then l (or d, if the board is outside tmux).
"""


def _run(*words: str) -> str:
    print("$", *words, flush=True)
    result = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    output = (result.stdout + result.stderr).strip()
    if output and "--json" not in words:
        print(output, flush=True)
    return result.stdout


def _muse(text: str) -> None:
    print(f"· {text}", flush=True)
    time.sleep(float(os.environ.get("AITBOARD_DEMO_PACE") or 1))


class Script:
    def __init__(self, task: str, brief: Path) -> None:
        self._task, self._brief = task, brief.read_text("utf-8")
        self._notes = brief.with_name("plan.md")
        self._facts = json.loads(_run("aitboard", "show", task, "--json"))

    def _files(self) -> list[str]:
        """Those of its plan, else those of its task, else a note of its own."""
        named = re.search(r"plan (?:at|to) `(.+?\.md)`", self._brief)
        plan = Path(named[1]).read_text("utf-8") if named and Path(named[1]).exists() else ""
        text = plan.partition("\n---")[0] or " ".join([self._facts["description"], *self._facts["file_references"]])
        found = re.findall(r"(?<![\w/.])(?:[\w-]+/)*[\w-]+\.(?:py|ts|md)\b", text)
        usable = (path for path in found if Path(path).is_file() or plan.startswith("---"))
        return list(dict.fromkeys(usable)) or [f"notes/t{self._task}.md"]

    def plan(self, request: str = "") -> None:
        files = self._files()
        for path in files:
            _muse(f"reading {path}")
        steps = [f"{number}. Change `{path}`." for number, path in enumerate(files, 1)]
        parts = [f"---\nedits: [{', '.join(files)}]\n---", "## Steps", "\n".join(steps)]
        if rows := re.findall(r"^ +- `(.+)`: *$", self._brief, re.M):
            parts += [
                "## Evidence review",
                "\n".join(f"- `{row}`: read again; the steps allow for it." for row in rows),
            ]
        if request:
            parts += ["## Changes asked for", request.partition("again: ")[2]]
        self._notes.write_text("\n\n".join(parts) + "\n", "utf-8")
        _run("aitboard", "plan", "submit", self._task, "--file", str(self._notes))

    def implement(self) -> None:
        files = self._files()
        for path in map(Path, files):
            _muse(f"editing {path}")
            mark = f"{'//' if path.suffix == '.ts' else '#'} t{self._task}: {self._facts['title']}\n"
            text = path.read_text("utf-8") if path.exists() else ""
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text if mark in text else text + mark, "utf-8")
        rounds = _ROUNDS[self._facts["effort"]]
        for number in range(1, rounds + 1):
            _muse(f"pretending to test ({number}/{rounds})")
        _run("git", "add", "--", *files)
        _run("git", "commit", "--quiet", "-m", f"{self._facts['title'].capitalize()} (t{self._task})")
        print("Done. It is ready to land.", flush=True)

    def resolve(self, base: str) -> None:
        """Keeps both sides of every conflict."""
        _run("git", "merge", "--no-edit", base)
        for path in map(Path, _run("git", "diff", "--name-only", "--diff-filter=U").splitlines()):
            _muse(f"resolving {path}")
            path.write_text(re.sub(r"^[<=>|]{7}.*\n", "", path.read_text("utf-8"), flags=re.M), "utf-8")
        _run("git", "commit", "--quiet", "--all", "--no-edit")
        print("Resolved. It is ready to land.", flush=True)

    def hear(self, said: str) -> bool:
        """False if it does not understand."""
        if said == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        elif "stop here" in said:
            raise SystemExit(0)
        elif "change the plan" in said:
            self.plan(said)
        elif "is approved" in said:
            self.implement()
        elif base := re.search(r"Merge (\S+) into this branch", said):
            self.resolve(base[1])
        else:
            return False
        return True

    def converse(self) -> None:
        news = re.search(r"## Latest word from the user\n\n(.*)", self._brief)
        if not (news and self.hear(news[1])):
            self.implement() if re.search(r"The plan at `.+` is approved", self._brief) else self.plan()
        while True:
            if not self.hear(input("> ").strip()):
                print("A script cannot act on that, but it arrived.")


def _end_with(demo: int) -> None:
    """Even a demo that is killed outright leaves no agent behind."""
    with contextlib.suppress(OSError):
        while True:
            os.kill(demo, 0)
            time.sleep(1)
    if pane := os.environ.get("TMUX_PANE"):
        subprocess.run(["tmux", "kill-pane", "-t", pane], check=False)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if demo := os.environ.get(DEMO_PID):
        threading.Thread(target=_end_with, args=(int(demo),), daemon=True).start()
    print(_BANNER, flush=True)
    brief = Path(os.environ["AITBOARD_BRIEF"])
    with contextlib.suppress(EOFError):
        if task := os.environ["AITBOARD_TASK"]:
            Script(task, brief).converse()
        print(brief.read_text("utf-8"), "A real agent would now review this.", sep="\n")


if __name__ == "__main__":
    main()
