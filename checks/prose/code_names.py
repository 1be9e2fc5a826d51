"""How plainly a plan means to change each function, class and heading that it names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import exp

from ...store.text import fold
from .document import Form
from .intent import MENTIONS, Role
from .namings import Naming, Namings

_MOST_READ_FOR_A_NAME = 6
_MOST_READ = 600
_SECTION = re.compile(
    r"(?:[\"“`]#*+ ?([^\"”`\n]{3,60})[\"”`]|\*\*([^*\n]{3,60})\*\*|\b(?<=the )([A-Z][\w-]++(?: [\w-]++){0,3}?))"
    r" (?:section|heading|chapter)\b|[\"“`]#{1,6} ([^\"”`\n]{3,60})[\"”`]"
)
_MAKES_OR_USES = re.compile(
    r"\b(?:add|creat|writ|introduc|defin|declar|new|generat|document|mention|us(?:e|ing)|call|import|wire|expos|regist)"
    r"\w*+(?: (?:an?|the|new|to|of|tests?|for|calls?))*+ *+$"
)
# The odds that one naming adds to its name. A naming in prose starts from the first, and its cues scale that.
_ODDS_IN_PROSE, _CUE_SCALE = 0.25, 0.7
_ODDS_OF_A_DEFINITION, _ODDS_IN_CODE, _ODDS_OF_A_MENTION = 1.0, 0.05, 0.02


@dataclass(frozen=True, slots=True)
class CodeName:
    """What a plan says of one name. The line is that of the naming that speaks most for a change."""

    intent: float  # From 0 to 1, how likely the plan is to change it or to create it.
    line_number: int = 0
    line: str = ""
    discussed: bool = False  # Its prose speaks of the name, and not just as something to add, use or leave alone.
    ordered: bool = False  # A step says outright to change it.
    names_file: bool = False  # That step, or its heading, also names a file.


def read_code_names(plan: Namings, weigh: Callable[[Sequence[str]], float]) -> dict[str, CodeName]:
    """Return each name, as `total` or `Cart.total`, and each heading in folded case. `weigh` turns cues to log odds."""
    odds: dict[str, float] = {}
    in_prose: dict[str, list[CodeName]] = {}
    read = 0
    for match, naming in plan.names:
        name = ".".join(match.parts[-2:])
        if "-" in name or len(match.parts[-1]) < 3:
            continue
        said, more = in_prose.setdefault(name, []), _ODDS_OF_A_DEFINITION if match.is_defined else _ODDS_IN_CODE
        if (
            plan.document.form_at(match.start) is not Form.CODE
            and len(said) < _MOST_READ_FOR_A_NAME
            and read < _MOST_READ
        ):
            read += 1
            more = (
                _ODDS_OF_A_MENTION if naming.role in MENTIONS else _ODDS_IN_PROSE * exp(_CUE_SCALE * weigh(naming.cues))
            )
            said.append(_said(plan, naming, more))
        odds[name] = odds.get(name, 0) + more
    names = {fold(next(filter(None, found.groups()))): CodeName(0.7) for found in _SECTION.finditer(plan.document.text)}
    for name, said in in_prose.items():
        best = max(said, key=lambda s: (s.ordered, s.discussed, not s.names_file, s.intent), default=CodeName(0))
        names[name] = replace(best, intent=odds[name] / (1 + odds[name]))
    return names


def _said(plan: Namings, naming: Naming, odds: float) -> CodeName:
    line, text = plan.without_files.line_at(naming.start), plan.without_files.text
    if naming.role in MENTIONS or line.form is Form.HEADER or _MAKES_OR_USES.search(naming.sentence[0][-40:]):
        return CodeName(odds / (1 + odds), line.number)
    ordered = naming.role is Role.EDIT and "plain_order" in naming.cues
    names_file = "§" in "".join((text[line.block : plan.document.block_end(line)], line.lead, *line.headings[-1:]))
    return CodeName(odds / (1 + odds), line.number, naming.excerpt, True, ordered, names_file)
