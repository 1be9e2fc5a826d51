"""Codex."""

import json

from .interface import HookState, Launch, Program, option


class Codex(Program):
    def arguments(self, launch: Launch) -> list[str]:
        notify = json.dumps(["sh", "-c", launch.report(HookState.IDLE)], ensure_ascii=False)
        return [*option("-m", launch.model), "-c", f"notify={notify}", launch.prompt]
