"""Installs aitboard from a wheel and from a git URL, away from the checkout, and opens the demo in real tmux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
# The theme's background, and a border that only the stylesheet draws.
STYLED = ("48;2;20;23;30", "╭─", "Needs you")


def run(*command, cwd=None):
    return subprocess.run([*map(str, command)], cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(scratch, name, requirement):
    environment, folder = scratch / name, scratch / f"{name}-project"
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/python", *PIP, "install", requirement, cwd=scratch)
    (packages,) = environment.glob("lib/*/site-packages")
    for own in ("app", "checks", "store", "widgets", "workflow", "styles"):
        assert not (packages / own).exists(), f"{own} was installed at the top level"
        for place in (packages, folder):
            (place / own).mkdir(parents=True)
            (place / own / "__init__.py").write_text("raise SystemExit('a package of the user was imported')\n")
    tmux = ("tmux", "-u", "-f", os.devnull, "-S", scratch / f"{name}.socket")

    def wait_for(*texts):
        deadline = time.monotonic() + 90
        while not all(text in run(*tmux, "capture-pane", "-pe") for text in texts):
            assert time.monotonic() < deadline, f"{name}: no {texts} on\n{run(*tmux, 'capture-pane', '-p')}"
            time.sleep(0.1)

    demo = 'env -u NO_COLOR COLORTERM=truecolor "$0" demo; echo "ended with $?"; exec cat'
    run(*tmux, "new-session", "-d", "-x160", "-y45", "-c", folder, "sh", "-c", demo, environment / "bin/aitboard")
    try:
        wait_for(*STYLED, " as t31", "plan to approve")
        run(*tmux, "send-keys", "q")
        wait_for("ended with 0")
    finally:
        run(*tmux, "kill-server")
    print(f"The demo runs when installed from a {name}.")


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run("git", "clone", "--quiet", CHECKOUT, scratch / "source")
        run(sys.executable, *PIP, "wheel", "--no-deps", "--wheel-dir", scratch, scratch / "source")
        check(scratch, "wheel", next(scratch.glob("aitboard-*.whl")))
        check(scratch, "git-url", f"git+{(scratch / 'source').as_uri()}")


if __name__ == "__main__":
    main()
