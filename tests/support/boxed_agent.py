"""A stand-in for Claude Code's screen: a prompt between two rules, which takes pastes and can show a dialog.

It writes each submitted message to the file `heard` in the folder $LOG, as a line of JSON. It ignores as many presses
of Enter as $DEAF_TO says, as a real program does under load.
"""

import json
import os
import re
import sys
import tty

RULE = "─" * 40
HINT = "Try something" if "NO_COLOR" in os.environ else "\x1b[7mT\x1b[0;2mry something\x1b[0m"
DIALOG = f"{RULE}\r\nKeep this mode?\r\n❯ Yes, keep it\r\n  No, change it"


def draw(draft, asking):
    shown = draft[:30].partition("\n")[0]
    prompt = f"{RULE}\r\n❯ {shown or HINT}\r\n{RULE}\r\n? for help\x1b[3;{3 + len(shown)}H"
    sys.stdout.write(f"\x1b[2J\x1b[Hpermission required, enter to confirm\r\n{DIALOG if asking else prompt}")
    sys.stdout.flush()


def main():
    tty.setraw(0)
    sys.stdout.write("\x1b[?2004h")
    draft, asking, unread, deaf_to = "", False, b"", int(os.environ.get("DEAF_TO", 0))
    draw(draft, asking)
    while data := os.read(0, 65536):
        unread += data
        while match := re.match(rb"\x1b\[200~(.*?)\x1b\[201~|[^\x1b]", unread, re.S):
            key, unread = match[0], unread[match.end() :]
            if key == b"\r" and deaf_to:
                deaf_to -= 1
            elif key == b"\r":
                with open(os.path.join(os.environ["LOG"], "heard"), "a") as file:
                    print(json.dumps("ANSWERED" if asking else draft.strip()), file=file)
                draft, asking = "", False
            elif key in (b"\x04", b"\x15"):  # Ctrl+D opens the dialog, and Ctrl+U clears everything.
                draft, asking = "", key == b"\x04"
            else:
                draft += (match[1] or key).decode().replace("\r", "\n")
        draw(draft, asking)


main()
