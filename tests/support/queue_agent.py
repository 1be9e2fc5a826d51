"""A scripted agent for the queue. Its task's description says what it does, one order to a line.

    write PATH TEXT     writes the file
    append PATH TEXT    adds a line to the file
    fix PATH TEXT       writes the file, but only once the work has been sent back
    hold PATH           waits until that file exists
    quit                exits without saying done

It notes each start and each message in the folder that QUEUE_LOG names.
"""

import shlex
from pathlib import Path

SCRIPT = r"""#!/bin/sh
task=$AITBOARD_TASK
orders=$(grep -E '^(write|append|fix|hold|quit)( |$)' "$AITBOARD_BRIEF")
root=$(dirname "$(git rev-parse --path-format=absolute --git-common-dir)")
echo "$task $root" >> "$QUEUE_LOG/starts"

carry_out() {
    while read -r verb path text; do
        case "$verb $1" in
            "write first" | "fix again") echo "$text" > "$path" ;;
            "append first") echo "$text" >> "$path" ;;
            "hold first") until [ -e "$path" ]; do sleep 0.1; done ;;
            "quit "*) exit 0 ;;
        esac
    done <<ORDERS
$orders
ORDERS
    git add --all
    git commit --quiet --message "Work (t$task)"
    until aitboard done "$task" --summary "Did t$task"; do sleep 1; done
}

merge_the_base() {
    git merge --quiet --no-edit main || git diff --name-only --diff-filter=U | while read -r path; do
        grep -Ev '^(<<<<<<<|=======|>>>>>>>)' "$path" > "$path.both"
        mv "$path.both" "$path"
    done
}

if grep -q 'is approved. See what is already done' "$AITBOARD_BRIEF"; then
    carry_out first
else
    files=$(echo "$orders" | awk '$1 ~ /write|append|fix/ { printf "%s, ", $2 }')
    printf -- '---\nedits: [%s]\n---\nDo it.\n' "${files%, }" > "$root/aiplans/p${task}_task.md"
    until aitboard plan submit "$task"; do sleep 1; done
fi
echo ready
while IFS= read -r line; do
    case "$line" in *"The whole message is in "*) line=$(cat "${line##* is in }") ;; esac
    printf '%s\n' "$line" >> "$QUEUE_LOG/heard-$task"
    case "$line" in
        *"is approved"*) carry_out first ;;
        *"aitboard done"*) merge_the_base; carry_out again ;;
    esac
done
"""


class QueueAgent:
    def __init__(self, folder):
        self.log = Path(folder) / "queue-log"
        self.log.mkdir(exist_ok=True)
        self.path = self.log / "agent"
        self.path.write_text(SCRIPT)
        self.path.chmod(0o755)
        self.env = {"AITBOARD_AGENT": f"{shlex.quote(str(self.path))} {{prompt}}", "QUEUE_LOG": str(self.log)}

    def _lines(self, name):
        file = self.log / name
        return file.read_text().splitlines() if file.exists() else []

    @property
    def starts(self):
        """The task of each start, in order."""
        return [line.split()[0] for line in self._lines("starts")]

    @property
    def clones(self):
        return {line.partition(" ")[2] for line in self._lines("starts")}

    def heard(self, task):
        return "\n".join(self._lines(f"heard-{task}"))
