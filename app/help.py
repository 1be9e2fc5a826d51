"""The help page."""

from ..store.styled_text import Line, Span, Tone, heading, line
from ..workflow.kanban.filtering import STATES
from .keys import GROUPS, KeyNames

_LEGEND: dict[Span, str] = {
    ("fresh", Tone.GOOD): "The files that it watches did not change",
    ("stale 2", Tone.WARN): "Two rows of evidence since its baseline; a pick asks first",
    ("inferred 3", Tone.MUTED): "Not opted in; three files that it names changed since it was written",
    ("no baseline", Tone.MUTED): "Not opted in, and nothing inferred has changed",
    ("skipped", Tone.MUTED): "The premise check does not apply; the panel says why",
    ("clear", Tone.GOOD): "No known conflict at check time",
    ("caveats", Tone.MUTED): "No conflict found, but some evidence could not be verified",
    ("≈t57", Tone.ACCENT): "A weak overlap with t57",
    ("conflict t57", Tone.BAD): "It and t57 both edit a file",
    ("uncheckable", Tone.WARN): "Something could not be read or compared; the panel gives the remedy",
}
_FILTER = {
    "login retry": "Words in the id, title or labels; all must match",
    "label:ui": "Also type:, status:, priority: and effort:",
    "is:stale": f"One of {', '.join(STATES)}",
    "-type:bug": "A minus leaves out what matches",
}


def help_lines(names: KeyNames, first: str) -> list[Line]:
    """The group named `first` leads, since it is about the screen that the user was on."""

    def row(name: Span, text: str) -> Line:
        return line((f"{name[0]:<15} ", name[1]), text, indent=1)

    lines: list[Line] = []
    for title in sorted(GROUPS, key=lambda title: title != first):
        keys = (row((names.written(each.id or "", 2), Tone.ACCENT), each.tooltip) for each in GROUPS[title])
        lines += [*heading(title), *keys]
    lines += [*heading("What a card says"), *(row(name, text) for name, text in _LEGEND.items())]
    lines += [*heading("The filter"), *(row((name, Tone.ACCENT), text) for name, text in _FILTER.items())]
    return lines[1:]
