"""A scripted agent for the queue. Its task's description says what it does, one order to a line.

    write PATH TEXT     writes the file
    append PATH TEXT    adds a line to the file
    fix PATH TEXT       writes the file, but only once the work has been sent back
    hold PATH           waits until that file exists
    delete PATH         removes the file
    sleep SECONDS       takes that long
    ask TEXT            asks the user, once, and waits at its prompt
    leave TEXT          asks the user, once, and exits
    limit SECONDS       uses up the allowance, once, so that for that long every such agent exits with a usage limit
    needless TEXT       reports that there is nothing to change
    quit                exits without saying done

It notes each start, each message and each turn in its work in the folder that QUEUE_LOG names.
"""

import shlex
from pathlib import Path

SCRIPT = r"""#!/bin/sh
task=$AITBOARD_TASK
orders=$(grep -E '^(write|append|fix|hold|delete|sleep|ask|leave|limit|needless|quit)( |$)' "$AITBOARD_BRIEF")
root=$(dirname "$(git rev-parse --path-format=absolute --git-common-dir)")
echo "$task $root" >> "$QUEUE_LOG/starts"

note() { echo "$task $1" >> "$QUEUE_LOG/events"; }
once() { mkdir "$QUEUE_LOG/$1-$task" 2> /dev/null; }
note works

call_the_model() {
    [ -e "$QUEUE_LOG/limit" ] && left=$(($(cat "$QUEUE_LOG/limit") - $(date +%s))) && [ "$left" -gt 0 ] || return 0
    note limited
    echo "You've hit your usage limit. Try again in $left seconds."
    exit 1
}

carry_out() {
    note works
    while read -r verb path text; do
        case "$verb $1" in
            "write first" | "fix again") echo "$text" > "$path" ;;
            "append first") echo "$text" >> "$path" ;;
            "delete first") rm -f "$path" ;;
            "hold first") until [ -e "$path" ]; do sleep 0.1; done ;;
            "sleep first") sleep "$path" ;;
            "ask first") once asked && aitboard ask "$path $text" && note asks && return ;;
            "leave first") once asked && aitboard ask "$path $text" && note asks && exit 0 ;;
            "limit first") once limited && echo $(($(date +%s) + path)) > "$QUEUE_LOG/limit" ;;
            "needless first") aitboard done "$task" --nothing-to-change --summary "$path $text"; return ;;
            "quit "*) exit 0 ;;
        esac
        call_the_model
    done <<ORDERS
$orders
ORDERS
    git add --all
    git commit --quiet --message "Work (t$task)"
    until aitboard done "$task" --summary "Did t$task"; do note refused; sleep 1; done
    note done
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
    files=$(echo "$orders" | awk '$1 ~ /write|append|fix|delete/ { printf "%s, ", $2 }')
    printf -- '---\nedits: [%s]\n---\nDo it.\n' "${files%, }" > "$root/aiplans/p${task}_task.md"
    until aitboard plan submit "$task"; do sleep 1; done
fi
echo ready
while IFS= read -r line; do
    case "$line" in *"The whole message is in "*) line=$(cat "${line##* is in }") ;; esac
    printf '%s\n' "$line" >> "$QUEUE_LOG/heard-$task"
    case "$line" in
        *"is approved"*) carry_out first ;;
        *"answer"*) carry_out first ;;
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

    @property
    def events(self):
        """Each turn in any agent's work, in order, as its task and one of: works, limited, asks, refused, done."""
        return [tuple(line.split()) for line in self._lines("events")]
