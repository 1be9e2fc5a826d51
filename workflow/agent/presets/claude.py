"""Claude Code."""

import json

from ....store.files import write_text
from .interface import HookState, Launch, Program, option

_HOOKS = {
    "UserPromptSubmit": HookState.WORKING,
    "PreToolUse": HookState.WORKING,
    "PermissionRequest": HookState.ASKING,
    "Stop": HookState.IDLE,
}


class Claude(Program):
    def arguments(self, launch: Launch) -> list[str]:
        hooks = {
            event: [{"hooks": [{"type": "command", "command": launch.report(state)}]}]
            for event, state in _HOOKS.items()
        }
        settings = launch.folder / "hooks.json"
        write_text(settings, json.dumps({"hooks": hooks}, indent=1))
        # --add-dir takes any number of folders, so another option must stand between it and the prompt.
        folders = ["--add-dir", str(launch.folder), str(launch.plans)]
        return [*option("--model", launch.model), *folders, "--settings", str(settings), launch.prompt]
