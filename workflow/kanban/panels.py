"""What the panel beside the lanes says of the selected card. Each fact stands once, under a heading that sums it up."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ...checks.admission import report as admission_report
from ...checks.admission.decide import CLAIM_IS_OLD
from ...checks.admission.result import Admission, Verdict
from ...checks.redundancy import report as redundancy_report
from ...checks.staleness import premise_report, report
from ...checks.staleness.premise_result import Decision, EvidenceKind, Premise
from ...checks.staleness.result import StaleGrade, Staleness
from ...store.clock import span, stamp
from ...store.formats.task import Problem
from ...store.state.pull_requests import PullRequest
from ...store.styled_text import Line, Span, Tone, line, muted, task_names
from ...store.text import count, listed
from ..agent.panes import Claim
from ..flight.claim_text import question_lines
from ..flight.outside_threats import threat_lines
from ..flight.progress import Progress
from ..live.badges import premise_fact
from ..live.state import ALERTS, NOT_CHECKED, LiveState, is_graded
from .cards import state_span
from .needs import need_of

# Beside the lanes a part shows this many findings or files, so that the parts below it stay in view.
_FEW, _MANY = 3, 40
_ON_ITS_WAY = (muted("The check is on its way."),)


@dataclass(frozen=True, slots=True)
class Part:
    heading: Span
    lines: Sequence[Line] = ()


def panel_parts(state: LiveState, key: str, *, whole: bool) -> list[Part]:
    """Return the parts of a card's panel. No result of another task, or from before an edit, is among them."""
    entry, most = state.snapshot.backlog.entry(key), _MANY if whole else _FEW
    if isinstance(entry, Problem):
        return [Part(("● It cannot be read", Tone.BAD), [line(str(entry))])]
    parts = [_work(state, claim, most)] if (claim := state.claims.get(key)) else []
    if request := state.requests.get(key):
        parts.append(_pull_request(request, most))
    if entry is None or not entry.id or not (is_graded(entry) or key in state.snapshot.in_flight):
        return parts
    checks, progress = state.report(entry), state.progress.get(key)
    if key not in state.snapshot.in_flight:
        grade = state.grade(entry)
        for (title, tone), lines in redundancy_report.sections(state.redundancy(entry)):
            parts.append(Part((f"{'● ' if tone in ALERTS else ''}{title}", tone), lines))
        parts.append(_staleness(grade.result(key) if grade else None, checks.premise if checks else None, most))
    parts.append(conflicts_part(checks.admission if checks else None, progress, most))
    if checks and checks.admission.likely_files and not (progress and progress.changed):
        shown = checks.admission.likely_files[: None if whole else admission_report.LIKELY_FILES_SHOWN]
        parts.append(Part(("Likely files, a guess", Tone.MUTED), [muted(", ".join(shown))]))
    if entry.warnings:
        parts.append(Part(("● In its file", Tone.WARN), [line(text) for text in entry.warnings]))
    return parts


def _pull_request(request: PullRequest, most: int) -> Part:
    lines = [line(("• ", Tone.WARN), f"{each.kind}: {each.title}") for each in request.waiting[:most]]
    lines += [*_more(len(request.waiting), most, "remark"), muted(request.address)]
    if request.closed or request.waiting:
        return Part(("● Pull request" + (" closed" if request.closed else ""), Tone.WARN), lines)
    return Part(("Pull request" if request.opened else "Open its pull request at", Tone.PLAIN), lines)


def _not_checked(what: str, why: Sequence[Line] = _ON_ITS_WAY, *, failed: bool = False) -> Part:
    return Part((f"{'●' if failed else '?'} {what} {NOT_CHECKED[0]}", Tone.WARN if failed else Tone.MUTED), why)


def _sentence(text: str) -> str:
    first = text[:1] if text[1:2].isdigit() else text[:1].upper()  # A task's id stays as it is written.
    return f"{first}{text[1:].removesuffix('.')}."


def _more(total: int, most: int, noun: str) -> list[Line]:
    return [muted(f"and {count(total - most, f'more {noun}')}")] if total > most else []


def _staleness(result: Staleness | None, premise: Premise | None, most: int) -> Part:
    watched = premise_fact(premise) if premise else NOT_CHECKED
    is_stale = watched[0].startswith("stale")
    rows = _findings(result, premise)
    if most == _FEW:  # A row's second line names its commit, and its third quotes the task.
        rows = [row[: 1 if after and row[1:2] == after[1:2] else 2] for row, after in zip_longest(rows, rows[1:most])]
    lines = [*(text for row in rows[:most] for text in row), *_more(len(rows), most, "finding")]
    if premise and premise.decision is Decision.SKIP and watched[1] in ALERTS:
        lines.append(line((_sentence(premise.reason), Tone.WARN)))
    since = f" since {stamp(result.since.time)[:10]}" if result and result.since else ""
    if result and result.grade is StaleGrade.BROKEN:
        return Part(("● Stale", Tone.BAD), lines)
    if is_stale:
        return Part(("● Stale", Tone.WARN), lines)
    if watched[1] in ALERTS:
        return _not_checked("Staleness", lines, failed=True)
    if result is None or premise is None:
        return _not_checked("Staleness")
    if result.is_stale:
        return Part(("May be stale", Tone.STRONG), lines)
    if result.grade is StaleGrade.UNKNOWN:
        return _not_checked("Staleness", [muted(_sentence(result.reason))])
    if result.grade is StaleGrade.UNTOUCHED:
        return Part(("Not stale", Tone.GOOD), [muted(f"Nothing that it names has changed{since}.")])
    changed = listed(result.changed, most) if result.changed else "Its files"
    return Part(
        ("No sign that it is stale", Tone.PLAIN), [muted(f"{changed} changed{since}, but nothing it relies on.")]
    )


def _findings(result: Staleness | None, premise: Premise | None) -> list[list[Line]]:
    """Return the lines of each finding. A watched file adds its own only where no finding is about that file."""
    against = result.against if result and result.is_stale else ()
    tone = Tone.BAD if result and result.grade is StaleGrade.BROKEN else Tone.WARN
    # The overloads of one name give the same statement.
    first = {report.statement(finding): finding for finding in reversed(against)}
    rows = [report.finding_lines(each, tone) for each in against if first[report.statement(each)] is each]
    told = {finding.path for finding in against}
    for row in premise.evidence if premise else ():
        if row.path not in told:
            what = {EvidenceKind.UNCHECKED: NOT_CHECKED[0], EvidenceKind.CHANGED: "changed"}.get(row.kind)
            what = f"moved to {row.renamed_to}" if row.renamed_to else what or row.kind.replace("_", " ")
            head = line(("• ", tone), f"{row.path or '(empty)'}: {what}", target=row if row.commits else None)
            cited = {True: ", in the cited lines", False: ", outside the cited lines", None: ""}[row.lines_touched]
            rows.append([head, muted(premise_report.says(row) + cited, 2)])
    return rows


def conflicts_part(admission: Admission | None, progress: Progress | None, most: int) -> Part:
    threats = [text for threat in progress.threats for text in threat_lines(threat)] if progress else []
    if admission is None:
        return Part(("● Conflict", Tone.BAD), threats) if threats else _not_checked("Conflicts")
    lines = [*threats, *_overlaps(admission, most)]
    lines += (muted(f"{_sentence(cause.what)} {cause.remedy}.") for cause in admission.causes)
    lines += (muted(_sentence(caveat.detail)) for caveat in admission_report.unverified(admission)[:most])
    if admission.dead:
        lines.append(muted(f"Left out, since its agent is gone: {task_names(admission.dead)}."))
    if (progress and progress.alert and progress.alert[1] is Tone.BAD) or admission.likely_clashes:
        return Part(("● Conflict", Tone.BAD), lines)
    if admission.verdict is Verdict.CONFLICT:
        return Part(("● Conflict", Tone.WARN), lines)
    if admission.verdict is Verdict.UNCHECKABLE or threats:
        failed = threats or any(cause.scope in ("checker", "locks") for cause in admission.causes)
        return _not_checked("Conflicts", lines, failed=bool(failed))
    if admission.verdict is Verdict.CLEAR_CAVEATED:
        return Part(("No conflict found, but", Tone.PLAIN), lines)
    compared = (
        f"Compared with {task_names(admission.compared)}." if admission.compared else "Nothing else is in flight."
    )
    return Part(("No known conflict", Tone.GOOD), [*lines, muted(compared)])


def _overlaps(admission: Admission, most: int) -> Iterator[Line]:
    old = {caveat.task for caveat in admission.caveats if caveat.code == CLAIM_IS_OLD}
    ordered = sorted(admission.overlaps, key=lambda each: (not each.likely_clash, not each.conflict, each.task in old))
    for each in ordered[:most]:
        if each.conflict:
            shared = f"{admission_report.what_is_shared(each)} as t{each.task} in {each.path}"
            yield line(("• ", Tone.BAD if each.likely_clash else Tone.WARN), shared, target=each)
            yield muted(admission_report.clash_reason(each), 2)
        else:
            yield line(("• ", Tone.MUTED), f"may overlap t{each.task} in {each.path}", target=each)
    yield from _more(len(ordered), most, "shared file")


def _work(state: LiveState, claim: Claim, most: int) -> Part:
    need, progress = need_of(state, claim.task), state.progress.get(claim.task)
    age = span(time.time() - claim.since) if claim.since and time.time() - claim.since >= 60 else ""
    holder = claim.holder if claim.state == "elsewhere" or not claim.agent else ""
    facts = (claim.agent, claim.model, "headless" * claim.headless, holder, age and f"for {age}", claim.usage)
    lines = [line(need.detail)] if need and need.detail else []
    lines = question_lines(claim.question) if claim.question else lines
    if review := state.reviews.get(claim.task):
        run = review.check.run if review.check and need and need.tone is Tone.BAD else None
        if run and not run.passed:
            lines += [line(f"{run.cause}.")] if run.cause and not lines else []
            lines += (muted(text.expandtabs(4)) for text in run.lines[-min(most, _FEW * 4) :] if text.strip())
        else:
            lines += map(line, review.summary.splitlines()[:most])
    if claim.pull_request and claim.task not in state.requests:
        lines.append(line((claim.pull_request, Tone.ACCENT)))
    if claim.has_news:
        when = "its turn ends" if claim.headless else "it is at an empty prompt"
        lines.append(line((f"A message waits until {when}.", Tone.WARN)))
    lines += [muted(" · ".join(str(fact) for fact in facts if fact))] if any(facts) else []
    if progress and progress.changed:
        paths = sorted(progress.changed, key=lambda path: path not in progress.outside_plan)
        for path in paths[: 2 * most]:
            outside = " outside its plan" if path in progress.outside_plan else ""
            lines.append(line(("± ", Tone.MUTED), path, (outside, Tone.WARN)))
        lines += _more(len(paths), 2 * most, "file")
    text, tone = (need.says, need.tone) if need else state_span(claim)
    return Part(
        (f"{'● ' if need else ''}{_sentence(text)[:-1]}", tone if need or tone is Tone.GOOD else Tone.STRONG), lines
    )
