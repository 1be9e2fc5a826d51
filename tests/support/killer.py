"""Runs aitboard, and kills it with SIGKILL just before one of its writes.

`killer.py "t1_task.md 2" WORDS...` dies before the second write of that file. Each write is named on standard error.
"""

import os
import signal
import sys
from collections import Counter

from aitboard.app.cli.main import main

COMMANDS = {"update-ref", "push", "worktree", "merge", "new-window", "kill-pane", "paste-buffer"}


def name_of(event, arguments):
    if event == "os.rename":
        return os.path.basename(arguments[1])
    if event == "os.remove" and str(arguments[0]).endswith(".json"):
        return "forget"
    if event == "subprocess.Popen" and "list" not in arguments[1]:
        return next((word for word in arguments[1] if word in COMMANDS), None)
    return None


def watch(event, arguments):
    if name := name_of(event, arguments):
        seen[name] += 1
        os.write(2, f"write: {name} {seen[name]}\n".encode())
        if f"{name} {seen[name]}" == target:
            os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    target, seen = sys.argv.pop(1), Counter()
    sys.addaudithook(watch)
    main()
