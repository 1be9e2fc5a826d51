"""Turning an agent's command line into a script for sh, in which `{prompt}` and `{brief}` never become shell text."""

import re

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
