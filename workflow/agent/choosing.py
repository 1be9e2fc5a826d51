"""Which agent to start, and its command line."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from ...store.errors import Refused
from ...store.formats.settings import Settings
from ...store.state.runs import Run
from .presets.interface import Launch
from .presets.registry import PROGRAMS, Preset

_PARAMETERS = {"{prompt}": 1, "{brief}": 2}
_TOKEN = re.compile(r"\{prompt\}|\{brief\}|\$\(|.", re.S)
# How to write a parameter inside each kind of quotes, so that it stays one word.
_FORMS = {"'": "'\"${%d}\"'", '"': "${%d}"}
_CLOSERS = {"(": ")", "$(": ")"}
_UNQUOTED = '"${%d}"'


def shell_script(command: str) -> str:
    """Return the script, which takes the prompt and the brief as $1 and $2. Return "" if no shell is needed."""
    opened: list[str] = []  # The quotes and substitutions that are open, innermost last.
    parts: list[str] = []
    needs_shell = escaped = False
    for token in _TOKEN.findall(command):
        inside = opened[-1] if opened else ""
        if token in _PARAMETERS and not escaped:
            token = _FORMS.get(inside, _UNQUOTED) % _PARAMETERS[token]
        elif escaped:
            escaped = False
        elif token == _CLOSERS.get(inside, inside):
            opened.pop()
        elif inside != "'":
            escaped = token == "\\"
            needs_shell |= token[0] in ("$`" if inside == '"' else ";&|<>$`")
            # Inside a substitution the quoting starts afresh, even if the substitution itself is quoted.
            if token in (("$(", "`") if inside == '"' else ("$(", "`", "(", "'", '"')):
                opened.append(token)
        parts.append(token)
    return "".join(parts) if needs_shell else ""


_NONE_INSTALLED = f"no agent is installed: install one of {', '.join(Preset)}, or set AITBOARD_AGENT"
_NAMES = {preset.value: preset for preset in Preset} | {"claudecode": Preset.CLAUDE, "geminicli": Preset.GEMINI}


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    words: tuple[str, ...]  # The program's full path, and for a command line the rest of it.
    preset: Preset | None = None
    model: str = ""
    from_settings: str = ""  # The command line, when it comes from the project and so needs consent.
    script: str = ""  # For a command line that needs a shell. It gets the prompt and the brief as $1 and $2.

    def command(self, prompt: str, brief: Path, plans: Path) -> list[str]:
        """Return the whole command line, with the prompt in it. A launch also connects a preset to aitboard."""
        if self.script:
            return ["/bin/sh", "-c", self.script, self.name, prompt, str(brief)]
        if self.preset is None:
            values = {"{prompt}": prompt, "{brief}": str(brief)}
            return [re.sub(r"\{prompt\}|\{brief\}", lambda match: values[match[0]], word) for word in self.words]
        start = PROGRAMS[self.preset].interactive(Launch(prompt, brief, plans, Path.cwd(), self.model))
        return [*self.words, *start.arguments]


def choose_agent(settings: Settings, root: Path, wanted: str = "") -> Agent:
    """Return `AITBOARD_AGENT`, else the one asked for, else the project's, else the first that is installed."""
    if command := os.environ.get("AITBOARD_AGENT", "").strip():
        return _command_line(command, "AITBOARD_AGENT", Path.cwd())
    name = wanted or settings.agent or settings.pick_agent
    if not name:
        name = next(map(str, installed_presets()), "")
        if not name:
            raise Refused(_NONE_INSTALLED)
    program, _, model = name.partition("/")
    preset = _NAMES.get(re.sub(r"[_ -]", "", program.lower()))
    if preset is None:
        if name == settings.agent:
            return _command_line(name, "the agent setting", root, from_settings=name)
        raise Refused(f"there is no agent preset {name!r}: use one of {', '.join(Preset)}, or set AITBOARD_AGENT")
    if not model and _NAMES.get(settings.pick_agent) is preset:
        model = settings.pick_model
    if model.startswith("-"):
        raise Refused(f"{model!r} is not a model's name: correct it in the settings")
    path = shutil.which(preset)
    if path is None:
        raise Refused(f"the agent {preset} is not installed: install it, choose another, or set AITBOARD_AGENT")
    return Agent(preset.value, (path,), preset, model)


def same_agent(run: Run) -> str:
    """Return what to ask `choose_agent` for, to get this run's preset and model again."""
    return f"{run.agent}/{run.model}" if run.agent in list(Preset) else ""


def installed_presets() -> list[Preset]:
    return [preset for preset in Preset if shutil.which(preset)]


def choosable_presets() -> list[str]:
    """Return the presets that the user can choose for a pick. If a choice would have no effect, that is refused."""
    if os.environ.get("AITBOARD_AGENT", "").strip():
        raise Refused("AITBOARD_AGENT is set, and decides the agent: unset it to choose one")
    if not (presets := installed_presets()):
        raise Refused(_NONE_INSTALLED)
    return list(map(str, presets))


def agent_available(settings: Settings, root: Path) -> bool:
    try:
        choose_agent(settings, root)
    except Refused:
        return False
    return True


def _command_line(command: str, source: str, folder: Path, from_settings: str = "") -> Agent:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Refused(f"{source} is not a command line: {error}") from None
    if script := shell_script(command):
        return Agent(Path(words[0]).stem, (), from_settings=from_settings, script=script)
    if re.match(r"\w+=", words[0]):
        words.insert(0, "env")
    program = os.path.expanduser(words[0])
    path = shutil.which(folder / program if "/" in program else program)
    if path is None:
        raise Refused(f"{source} names {words[0]!r}, which is not an installed program")
    # An interpreter is not what the user thinks of as the agent; its script is.
    scripted = re.fullmatch(r"python[\d.]*|node|(?:ba|z)?sh", os.path.basename(program))
    named = words[1] if scripted and len(words) > 1 and not words[1].startswith("-") else program
    return Agent(Path(named).stem, (os.path.abspath(path), *words[1:]), from_settings=from_settings)
