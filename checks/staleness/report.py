"""These functions put the result of the staleness check into words."""

from collections import Counter
from collections.abc import Iterable

from ...store.clock import stamp
from ...store.formats.ids import id_order
from ...store.layout import PLANS
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted
from ...store.text import count, listed
from .premise_result import Evidence, EvidenceKind
from .result import FindingKind, StaleFinding, StaleGrade, Staleness

_TONES = {
    StaleGrade.BROKEN: Tone.BAD,
    StaleGrade.DRIFTED: Tone.WARN,
    StaleGrade.TOUCHED: Tone.MUTED,
    StaleGrade.UNKNOWN: Tone.MUTED,
    StaleGrade.UNTOUCHED: Tone.GOOD,
}
# For each kind: its tally on a card, the noun that `{n}` counts there, and its whole statement.
_WORDING = {
    FindingKind.PATH_GONE: ("{n} gone", "file", "{path} was deleted"),
    FindingKind.PATH_MOVED: ("{n} moved", "file", "{path} moved to {now}"),
    FindingKind.FOLDER_GONE: ("{n} gone", "folder", "the folder {path} was deleted"),
    FindingKind.FOLDER_MOVED: ("{n} moved", "folder", "the folder {path} moved to {now}"),
    FindingKind.FILE_GUTTED: ("{n} gutted", "file", "{path} lost most of its content"),
    FindingKind.NAME_GONE: ("{n} gone", "name", "{name} is gone from {path}"),
    FindingKind.NAME_RENAMED: ("{n} changed", "name", "{name} in {path} is now called {now}"),
    FindingKind.NAME_MOVED: ("{n} moved", "name", "{name} moved from {path} to {now}"),
    FindingKind.SIGNATURE_CHANGED: ("{n} changed", "signature", "{name} in {path} has another signature"),
    FindingKind.BODY_CHANGED: ("{n} changed", "definition", "{name} in {path} was changed"),
    FindingKind.LINES_REWRITTEN: ("cited lines changed", "", "the code at {name} of {path} was changed"),
    FindingKind.QUOTE_GONE: ("quoted code gone", "", "the quoted code {name} is gone from {path}"),
    FindingKind.ALREADY_EXISTS: ("already there", "", "{name} now exists in {path}"),
    FindingKind.QUOTE_HOLDS: ("", "", "the quoted code {name} is still in {path}"),
}
_MOST_TALLIES = 3
_MOST_ASIDES = 3


def worst_first(results: Iterable[Staleness]) -> list[Staleness]:
    return sorted(results, key=lambda result: (result.grade.rank, -result.score, id_order(result.task)))


def grade_label(result: Staleness) -> Span:
    return result.grade.value, _TONES[result.grade]


def card_label(result: Staleness) -> Span | None:
    """Return the worst that is wrong in a few words, such as "2 names gone", or None if the task is not stale."""
    return (_tallies(result)[0], _TONES[result.grade]) if result.is_stale else None


def _tallies(result: Staleness) -> list[str]:
    kinds = Counter(_WORDING[finding.kind][:2] for finding in result.against)
    return [tally.format(n=count(number, noun)) for (tally, noun), number in kinds.items()]


def headline(result: Staleness) -> str:
    if result.is_stale:
        return ", ".join(_tallies(result)[:_MOST_TALLIES])
    if result.grade is StaleGrade.UNKNOWN:
        return result.reason
    if result.grade is StaleGrade.UNTOUCHED:
        return "nothing that it names has changed"
    return f"{count(max(len(result.changed), 1), 'path')} changed, but nothing that it is known to rely on"


def statement(finding: StaleFinding) -> str:
    """Return what happened, without the commit or the task's line."""
    text = _WORDING[finding.kind][2]
    if finding.kind is FindingKind.ALREADY_EXISTS and not finding.name:
        text = "{path} now exists"
    elif finding.kind is FindingKind.FILE_GUTTED and finding.now:
        text += ", which is now in {now}"
    return text.format(
        path=finding.path,
        name=finding.name if finding.kind is FindingKind.LINES_REWRITTEN else f"`{finding.name}`",
        now=finding.now,
    )


def says(finding: StaleFinding) -> str:
    """Return the whole finding on one line: what happened, in which commit, and what the task says."""
    commit = f" ({finding.commit.id[:7]}: {finding.commit.subject})" if finding.commit else ""
    expected = ", as expected of a prerequisite" if finding.expected else ""
    return f'{statement(finding)}{expected}{commit}. The {_source(finding)} says: "{finding.line.text}"'


def _source(finding: StaleFinding) -> str:
    return "plan" if finding.line.file.startswith(f"{PLANS}/") else "task"


def finding_lines(finding: StaleFinding, tone: Tone) -> list[Line]:
    commit = finding.commit
    target = commit and Evidence(EvidenceKind.CHANGED, finding.path.rstrip("/"), (commit,))
    lines = [line(("• ", tone), statement(finding), target=target)]
    if commit:
        lines.append(muted(f"{commit.id[:7]} {stamp(commit.time)[:10]} {commit.subject}", 2))
    place = f"{_source(finding)} line {finding.line.number}" if finding.line.number else _source(finding)
    return [*lines, muted(f"{place}: {finding.line.text}", 2)]


def staleness_lines(result: Staleness, most: int | None = None) -> list[Line]:
    """Return the headline and then the findings, the weightiest first, up to `most` of them."""
    grade, tone = grade_label(result)
    lines = [line((f"{grade.capitalize()}: ", tone), f"{headline(result)}.")]
    if result.since:
        lines.append(muted(f"Compared with {result.since.id[:7]} of {stamp(result.since.time)[:10]}."))
    against = result.against
    for finding in against[:most]:
        lines += [BLANK, *finding_lines(finding, tone)]
    if most is not None and len(against) > most:
        lines += [BLANK, muted(f"{len(against) - most} more: see `aitboard triage {result.task}`")]
    if result.missing and result.grade is not StaleGrade.UNKNOWN:
        lines += [BLANK, line((f"It names {listed(result.missing)}, which this repository does not have.", Tone.WARN))]
    holding = [finding for finding in result.findings if finding.kind is FindingKind.QUOTE_HOLDS]
    expected = [finding for finding in result.findings if finding.expected]
    for title, group in (("Still true", holding), ("Expected from its prerequisites", expected)):
        if group:
            lines += [BLANK, line((title, Tone.GOOD)), *(muted(statement(each), 2) for each in group[:_MOST_ASIDES])]
            lines += [muted(f"and {len(group) - _MOST_ASIDES} more", 2)] if len(group) > _MOST_ASIDES else []
    return lines


def brief_lines(result: Staleness) -> list[str]:
    """Return a Markdown bullet for each change. An agent also needs to hear of those that were expected."""
    return [f"- {says(finding)}" for finding in result.findings if finding.kind is not FindingKind.QUOTE_HOLDS]


def grade_counts(results: Iterable[Staleness]) -> list[Span]:
    """Return how many tasks have each grade, as in "3 broken · 5 drifted"."""
    counts = Counter(result.grade for result in results)
    present = [grade for grade in StaleGrade if counts[grade]]
    return [(f"{' · ' if grade is not present[0] else ''}{counts[grade]} {grade}", _TONES[grade]) for grade in present]


def closing_reason(result: Staleness) -> str:
    """Return the weightiest finding as a reason to close the task. It is empty if the task is not stale."""
    if not result.is_stale:
        return ""
    finding = result.against[0]
    return statement(finding) + (f" ({finding.commit.id[:7]}: {finding.commit.subject})" if finding.commit else "")
