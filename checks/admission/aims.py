"""Works out which definitions of a shared file each of two tasks means to change."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from ...store.hunks import LineRange
from ...store.symbols.definition import Definition, SymbolKind
from ...store.text import fold
from ..prose.code_names import CodeName
from ..prose.extents import Extent
from .outlines import Outline
from .result import PlanWords

MEANT = 0.25  # From this intent on, a name is given as one that a task means to change.
PLAINLY_MEANT = 0.6
SHORT_PLAN = 2500  # A plan of fewer characters has no room for background, so what it discusses is its work.


@dataclass(frozen=True, slots=True)
class ClashSide:
    """What is known of one of the two tasks."""

    words: PlanWords
    # The qualified names of the definitions that it has already changed, by file.
    changed: Mapping[str, Collection[str]] = field(default_factory=dict[str, Collection[str]])

    def is_set_to_change(self, path: str, qualified: str) -> bool:
        """Say whether the task has changed this definition, or a step of its plan orders that."""
        ordered = (name for name, said in self.words.names.items() if said.ordered)
        return qualified in self.changed.get(path, ()) or any(f".{qualified}".endswith(f".{name}") for name in ordered)

    def extent(self, path: str) -> Extent:
        return self.words.extents.get(path, Extent())

    def cited_lines(self, path: str) -> tuple[LineRange, ...]:
        """Return the lines that the plan means to change. A long plan also cites many that it leaves alone."""
        extent = self.extent(path)
        return extent.lines if self.words.length < SHORT_PLAN else extent.ordered_lines


@dataclass(frozen=True, slots=True)
class ClashFacts:
    mine: ClashSide
    theirs: ClashSide
    outlines: Mapping[str, Outline]  # A file that the base does not have is absent.
    merge_conflicts: Collection[str] | None = None  # None unless a trial merge of their changes has run.

    def takes_whole_file(self, path: str) -> bool:
        """Say whether one plan deletes or rewrites the file. If both delete it, git has nothing to merge."""
        mine, theirs = self.mine.extent(path), self.theirs.extent(path)
        return mine.rewritten or theirs.rewritten or mine.deleted != theirs.deleted

    def common_line(self, path: str) -> int | None:
        """Return the first line at which the lines that the plans cite meet. Git cannot merge neighbours either."""
        pairs = product(self.mine.cited_lines(path), self.theirs.cited_lines(path))
        return min((max(a[0], b[0]) for a, b in pairs if max(a[0], b[0]) <= min(a[1], b[1]) + 1), default=None)

    @property
    def common_names(self) -> list[str]:
        """The distinctive names that both plans give some weight to, the weightiest first."""
        mine, theirs = self.mine.words.distinctive, self.theirs.words.distinctive
        return sorted((n for n in mine if min(mine[n], theirs.get(n, 0)) >= 0.1), key=lambda n: -mine[n] * theirs[n])


@dataclass(frozen=True, slots=True)
class Aims:
    """Each side's intent to change each definition of one file."""

    mine: dict[Definition, float]
    theirs: dict[Definition, float]

    def shared(self, least: float) -> list[Definition]:
        """Return what both mean to change. A class is left out where either side names a part of it."""
        both = {each: min(intent, self.theirs.get(each, 0)) for each, intent in self.mine.items()}
        parts = [each.qualified for side in (self.mine, self.theirs) for each in side if side[each] >= MEANT]
        found = [d for d in both if both[d] >= least and not any(p.startswith(f"{d.qualified}.") for p in parts)]
        return sorted(found, key=lambda each: (-both[each], each.first_line))

    def are_apart(self, least: float) -> bool:
        """Say whether each side names something in the file, and they name nothing in common."""
        return all(max(side.values(), default=-1) >= least for side in (self.mine, self.theirs)) and not self.shared(
            least
        )

    @property
    def foremost(self) -> tuple[str, ...]:
        """The innermost name that each side most means to change."""
        sides = self.mine, self.theirs
        return tuple(max(s, key=lambda d: (s[d], d.qualified.count("."), d.first_line)).qualified for s in sides)


def aims_in(path: str, facts: ClashFacts) -> Aims:
    definitions = outline.definitions if (outline := facts.outlines.get(path)) else ()
    return Aims(_intents(path, definitions, facts.mine), _intents(path, definitions, facts.theirs))


def _intents(path: str, definitions: Sequence[Definition], side: ClashSide) -> dict[Definition, float]:
    names, changed = side.words.names, side.changed.get(path, ())
    namesakes = Counter(each.name for each in definitions)

    def said(name: str) -> float:
        found = names.get(name, CodeName(0))
        is_plain = found.ordered or (found.discussed and side.words.length < SHORT_PLAN)
        return max(found.intent, PLAINLY_MEANT) if is_plain else found.intent

    def intent(each: Definition) -> float:
        if each.qualified in changed:
            return 1.0
        if each.kind is SymbolKind.HEADING:
            return max(said(fold(each.name)), said(each.name))
        owner = each.qualified.removesuffix(each.name).rstrip(".").rpartition(".")[2]
        if namesakes[each.name] == 1:
            return max(said(each.name), *map(said, side.words.dotted.get(each.name, ())), 0)
        # A name that several classes of the file define counts in full only along with its class.
        return max(said(f"{owner}.{each.name}"), said(each.name) * max(1 / namesakes[each.name], said(owner)))

    known = (d for d in definitions if d.name in names or d.name in side.words.dotted or d.kind is SymbolKind.HEADING)
    candidates = {*known, *(each for each in definitions if each.qualified in changed)}
    return {each: value for each in candidates if (value := intent(each))}
