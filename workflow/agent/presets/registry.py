"""The list of presets. A new preset is a module in this package, and a line in each table here."""

from enum import StrEnum

from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .interface import Program
from .opencode import OpenCode


class Preset(StrEnum):
    """Each value is the program's name. The first that is installed is the default."""

    CLAUDE = "claude"
    CODEX = "codex"
    OPENCODE = "opencode"
    GEMINI = "gemini"


PROGRAMS: dict[str, Program] = {
    Preset.CLAUDE: Claude(),
    Preset.CODEX: Codex(),
    Preset.OPENCODE: OpenCode(),
    Preset.GEMINI: Gemini(),
}
