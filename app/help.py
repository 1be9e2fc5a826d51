"""The help page."""

from ..store.styled_text import Line, Span, Tone, heading, line
from ..workflow.kanban.filtering import STATES
from .keymap import KeyNames
from .keys import SECTIONS, Section

_LEGEND: dict[Span, str] = {
    ("nothing", Tone.MUTED): "Both checks ran, and found nothing to act on. The panels say what they compared",
    ("● stale: 2 names gone", Tone.BAD): "The task relies on code that is no longer as it says",
    ("1 signature changed", Tone.PLAIN): "Code that it relies on has drifted, which may not matter",
    ("● stale: 1 file changed", Tone.WARN): "A file that the task watches has changed, so a pick asks first",
    ("● same code as t57", Tone.BAD): "It and t57, which is in flight, will probably change the same lines",
    ("● same file as t57", Tone.WARN): "Both edit one file, probably in different parts",
    ("may overlap t57", Tone.MUTED): "Both name a file, but it is not known that both edit it",
    ("conflicts unknown", Tone.MUTED): "It could not be compared with the work in flight; the panel says why",
    ("staleness unknown", Tone.MUTED): "It could not be compared with the code; the panel says why",
    ("cannot be checked", Tone.MUTED): "Neither could be done, most often because it names no file",
    ("not checked yet", Tone.MUTED): "The checks have not reached it",
}
_FILTER = {
    "login retry": "Words in the id, title, labels or description; all must match",
    "label:ui": "Also type:, status:, priority: and effort:",
    "is:stale": f"One of {', '.join(STATES)}",
    "-type:bug": "A minus leaves out what matches",
}


def help_lines(names: KeyNames, first: str) -> list[Line]:
    """Return the help page. The group named `first` leads, since it is about the screen that the user was on."""

    def row(name: Span, text: str, width: int = 15) -> Line:
        return line((f"{name[0]:<{width}} ", name[1]), text, indent=1)

    def keys(section: Section) -> list[Line]:
        rows = (row((written, Tone.ACCENT), key.does) for key in section.keys if (written := names.keys(key.id, 2)))
        return [*heading(section.title), *rows]

    leading, *others = sorted(SECTIONS, key=lambda section: section.title != first)
    return [
        *keys(leading)[1:],
        *heading("What a card says"),
        *(row(name, text, 24) for name, text in _LEGEND.items()),
        *(text for section in others for text in keys(section)),
        *heading("The filter"),
        *(row((name, Tone.ACCENT), text) for name, text in _FILTER.items()),
    ]
