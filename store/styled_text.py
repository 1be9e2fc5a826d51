"""Lines of text with a tone for each part. Panels, questions and the command line all show these."""

from dataclasses import dataclass
from enum import Enum


class Tone(Enum):
    PLAIN = "plain"
    STRONG = "strong"
    MUTED = "muted"
    FAINT = "faint"  # For rules, and never for words.
    ACCENT = "accent"
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"

    __hash__ = object.__hash__  # An enum's own is written in Python, and every drawn span is hashed.


Span = tuple[str, Tone]


@dataclass(frozen=True, slots=True)
class Line:
    """The text is as it was found; whoever shows it makes control characters visible."""

    spans: tuple[Span, ...] = ()
    indent: int = 0
    target: object = None  # What Enter on this line opens.

    @property
    def text(self) -> str:
        return " " * self.indent + "".join(text for text, _ in self.spans)


BLANK = Line()
RULE: Span = "─", Tone.FAINT  # As the last part of a line, the board draws it out to the edge.


def line(*parts: str | Span, indent: int = 0, target: object = None) -> Line:
    return Line(tuple((part, Tone.PLAIN) if isinstance(part, str) else part for part in parts), indent, target)


def muted(text: str, indent: int = 0) -> Line:
    return line((text, Tone.MUTED), indent=indent)


def heading(text: str) -> list[Line]:
    return [BLANK, line((text, Tone.STRONG))]


def section(title: Span) -> list[Line]:
    return [BLANK, line(title, RULE)]


def task_names(ids: tuple[str, ...] | list[str], most: int = 6) -> str:
    return " ".join(f"t{id}" for id in ids[:most]) + (f" +{len(ids) - most}" if len(ids) > most else "")


def diff_lines(patch: str) -> list[Line]:
    lines: list[Line] = []
    in_hunk = False
    for text in patch.split("\n"):
        in_hunk = text.startswith("@@") or (in_hunk and text[:1] in ("+", "-", " ", "\\"))
        if in_hunk:
            tone = {"+": Tone.GOOD, "-": Tone.BAD, "@": Tone.ACCENT}.get(text[:1], Tone.PLAIN)
        else:
            tone = Tone.STRONG if text.startswith(("diff ", "commit ")) else Tone.MUTED
        lines.append(line((text.expandtabs(4), tone)))
    return lines
