"""The premise rules are pure functions from a task and the facts about its files to a result."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ...store.formats.references import COMMIT_ID, split_baseline
from ...store.formats.task import MANUAL_VERIFICATION, Status, Task
from ...store.text import count
from ...store.vcs.history.index import Commit
from ..prose.document import Document
from .premise_result import Decision, Evidence, EvidenceKind, Premise, Skip

REVIEW_HEADING = "## Evidence review"
_ABOUT_EVIDENCE = re.compile(r"\b(?:evidence|premise|review|stale)", re.I)
_LABEL = re.compile(r"\*\*[\w :]{1,60}\*\*:?|[\w ]{1,60}:")  # A bold line or a label that stands for a heading.
_SAYS_REVIEWED = re.compile(r"[-*\d.\s]{0,10}(?:reviewed|re-?verified|evidence)\b", re.I)


def unreviewed(plan_body: str, rows: Iterable[str]) -> list[str]:
    """Return the rows that no line under a review heading names and comments on."""
    sections = list(_review_lines(unicodedata.normalize("NFC", plan_body)))
    return [row for row in rows if not _reviewed(unicodedata.normalize("NFC", row), sections)]


def _review_lines(body: str) -> Iterator[str]:
    """Yield the lines under a heading or label about evidence, and those that open with "Reviewed"."""
    labelled = None  # The headings above the last such label, which holds until the next heading.
    for line in Document(body).lines():
        if _LABEL.fullmatch(line.text.strip()) and _ABOUT_EVIDENCE.search(line.text):
            labelled = line.headings
        is_inside = line.headings == labelled or any(map(_ABOUT_EVIDENCE.search, line.headings))
        if line.text.strip() and (is_inside or _SAYS_REVIEWED.match(line.text)):
            yield line.text


def _reviewed(row: str, lines: list[str]) -> bool:
    named = re.compile(rf"(?<![\w./-])(?:\./)?{re.escape(row)}(?![\w/-]|\.\w)" if row else r"\(empty\)|\"\"")
    for text, following in zip(lines, [*lines[1:], ""], strict=False):
        if named.search(text):
            # The comment may run on below a subheading, or on an indented line.
            more = following if text.startswith("#") or following[:1].isspace() else ""
            if re.search(r"[^\W\d_]{2}", named.sub("", text) + ("" if more.startswith("#") else more)):
                return True
    return False


_SKIPS = {
    Skip.NOT_READY: "only Ready tasks are checked, and this one is {status}",
    Skip.MANUAL_VERIFICATION: "manual verification tasks are not checked",
    Skip.NO_BASELINE: "it has no premise_baseline, so it has not opted in",
    Skip.BASELINE_DROPPED: (
        "another tool rewrote it and dropped its premise_baseline; `aitboard triage --restore {id}` puts that back"
    ),
    Skip.INVALID_BASELINE: "its premise_baseline is not a full commit id",
    Skip.NOT_AN_ANCESTOR: "its baseline is not an ancestor of HEAD (rewritten or shallow history)",
    Skip.EMPTY_SCOPE: "it has no scope: no file_references, and no files from verifies",
    Skip.SCOPE_DELETED: "every file in its scope was deleted at or before the baseline",
}
_ORDER = {kind: place for place, kind in enumerate(EvidenceKind)}


@dataclass(frozen=True, slots=True)
class PathFacts:
    path: str
    before: str | None  # Its object at the baseline, and at HEAD.
    now: str | None
    commits: tuple[Commit, ...]  # Those in between that touched it, newest first.
    ever_touched: bool
    lines_touched: bool | None = None
    renamed_to: str | None = None


@dataclass(frozen=True, slots=True)
class Facts:
    head: str | None
    baseline_is_ancestor: bool = True
    paths: tuple[PathFacts, ...] = ()
    unchecked: tuple[tuple[str, str], ...] = ()  # What could not be looked up, and why.
    baseline_dropped: bool = False


def not_checked(task: Task) -> Skip | None:
    """Return why `task` is skipped whatever history holds, or None if it is to be checked."""
    if task.status is not Status.READY:
        return Skip.NOT_READY
    if task.issue_type == MANUAL_VERIFICATION:
        return Skip.MANUAL_VERIFICATION
    if not task.baseline:
        return Skip.NO_BASELINE
    if not COMMIT_ID.fullmatch(split_baseline(task.baseline)[0]):
        return Skip.INVALID_BASELINE
    return None if task.references or task.verifies else Skip.EMPTY_SCOPE


def decide(task: Task, facts: Facts) -> Premise:
    commit, time = split_baseline(task.baseline)
    result = Premise(task.id, Decision.SKIP, "", None, commit or None, time, facts.head)

    def skipped(skip: Skip) -> Premise:
        return replace(result, skip=skip, reason=_SKIPS[skip].format(status=task.status, id=task.id))

    if skip := not_checked(task):
        return skipped(Skip.BASELINE_DROPPED if facts.baseline_dropped else skip)
    if not facts.baseline_is_ancestor:
        return skipped(Skip.NOT_AN_ANCESTOR)
    watched = [path for path in facts.paths if path.before or path.now or path.commits or not path.ever_touched]
    invalid = dict.fromkeys(ref for ref in task.references if ref.invalid)
    rows = [
        *filter(None, map(_row, watched)),
        *(Evidence(EvidenceKind.INVALID_REFERENCE, ref.typed, cause=ref.invalid) for ref in invalid),
        *(Evidence(EvidenceKind.UNCHECKED, what, cause=cause) for what, cause in facts.unchecked),
    ]
    if not rows and not watched:
        return skipped(Skip.SCOPE_DELETED if facts.paths else Skip.EMPTY_SCOPE)
    result = replace(result, watched=tuple(path.path for path in watched))
    if not rows:
        return replace(result, decision=Decision.FRESH, reason="the watched files did not change")
    rows.sort(key=lambda row: (_ORDER[row.kind], not row.lines_touched))
    reason = f"{count(len(rows), 'row')} of evidence since the baseline"
    return replace(result, decision=Decision.ASK_STALE, reason=reason, evidence=tuple(rows))


def _row(path: PathFacts) -> Evidence | None:
    if path.before and not path.now:
        kind = EvidenceKind.DELETED
    elif path.before:
        # With no commit, a merge that took the other side's version still changes the file.
        if not path.commits and path.before == path.now:
            return None
        kind = EvidenceKind.CHANGED
    else:
        kind = EvidenceKind.ADDED if path.now or path.commits else EvidenceKind.NEVER_EXISTED
    return Evidence(kind, path.path, path.commits, path.lines_touched, path.renamed_to)
