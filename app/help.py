"""The help page: the keys of the screen that the user was on, the few terms, and the filter."""

from ..store.styled_text import Line, Span, Tone, line, muted, section
from ..workflow.kanban.filtering import STATES
from .keymap import KeyNames, keys_of_page
from .keys import BOARD, MOVING, PAGES, Key, Section

TERMS: dict[Span, str] = {
    ("pick", Tone.STRONG): "Check a task, claim it, and start an agent on it. The agent first writes a plan",
    ("in flight", Tone.STRONG): "An agent or a person has the task, and it has not landed yet",
    ("land", Tone.STRONG): "Test the work, merge it, and archive the task",
    ("queue", Tone.STRONG): "The tasks that are picked for you, as agents come free",
    ("● stale", Tone.BAD): "Code that the task relies on has changed since it was written",
    ("● conflict", Tone.WARN): "It and a task in flight edit the same file, or even the same code",
    ("? not checked", Tone.MUTED): "A check is still to come, or had too little to go on. The panel says which",
}
_FILTER = {
    "login retry": "Words in the id, title, labels or description; all must match",
    "label:ui": "Also type:, status:, priority: and effort:",
    "is:stale": f"One of {', '.join(STATES)}",
    "-type:bug": "A minus leaves out what matches",
}


def _key_line(names: KeyNames, key: Key) -> Line:
    does = f": {key.does[0].lower()}{key.does[1:]}"
    return line((f"{names.keys(key.id, 2):<13}  ", Tone.ACCENT), key.name, (does, Tone.MUTED))


def help_lines(names: KeyNames, page: Section) -> list[Line]:
    def row(name: Span, text: str) -> Line:
        return line((f"{name[0]:<13}  ", name[1]), text)

    lines: list[Line] = []
    live = {*keys_of_page(page), *MOVING.keys}
    others = (*page.also, page) if page is BOARD else (page, *page.also)
    for each in (*others, PAGES):
        if rows := [_key_line(names, key) for key in each.keys if key in live and names.keys(key.id)]:
            lines += [*section((each.title, Tone.STRONG)), *rows]
    moves = ", ".join(f"{names.keys(key.id, 2)} {key.name}" for key in MOVING.keys)
    return [
        *lines[1:],
        muted(f"Moving: {moves}."),
        *section(("Words", Tone.STRONG)),
        *(row(name, text) for name, text in TERMS.items()),
        *section(("The filter", Tone.STRONG)),
        *(row((name, Tone.ACCENT), text) for name, text in _FILTER.items()),
    ]
