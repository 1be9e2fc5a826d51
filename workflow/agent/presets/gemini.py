"""Gemini CLI."""

from .interface import Launch, Program, option


class Gemini(Program):
    def arguments(self, launch: Launch) -> list[str]:
        folders = ["--include-directories", str(launch.folder), "--include-directories", str(launch.plans)]
        return [*option("-m", launch.model), *folders, "-i", launch.prompt]
