"""The edit hook as a program: `python -I -S start_hook.py [PROJECT [TASK]]`. It always exits with 0, in silence.

An agent runs it before every tool call, so it must start fast. `-S` leaves the installed packages unread, and the few
packages that the hook needs are declared here by their folders, so that their `__init__` files do not run either.
"""

import os
import site
import sys

_PACKAGES = ("", ".store", ".store.state", ".workflow", ".workflow.advice")

if __name__ == "__main__":
    try:
        top = os.path.normpath(os.path.join(os.path.abspath(__file__), "../../.."))
        environment = os.path.dirname(os.path.dirname(sys.executable))
        sys.path += [os.path.dirname(top), *site.getsitepackages([environment])]  # The JSON parser is in one of these.
        for name in _PACKAGES:
            package = sys.modules[f"aitboard{name}"] = type(sys)(f"aitboard{name}")
            package.__path__ = [top + name.replace(".", "/")]
        __import__("aitboard.workflow.advice.hook", fromlist=["main"]).main(*sys.argv[1:3])
    except BaseException:
        if os.environ.get("AITBOARD_DEBUG"):
            sys.excepthook(*sys.exc_info())  # pyright: ignore[reportArgumentType]
    os._exit(0)
