"""The admission check in words."""

import re

from ...store.styled_text import BLANK, Line, Span, Tone, line, muted, task_names
from ...store.text import count, listed
from .decide import DESCRIBED_OVERLAP, WEAK_OVERLAP
from .result import Admission, Caveat, Clash, ClashBasis, Overlap, Source, Touch, Verdict

TONES = {
    Verdict.CONFLICT: Tone.BAD,
    Verdict.UNCHECKABLE: Tone.WARN,
    Verdict.CLEAR_CAVEATED: Tone.ACCENT,
    Verdict.CLEAR: Tone.GOOD,
}
_VERBS = {
    Source.OBSERVED: "has edited",
    Source.DECLARED: "declares",
    Source.PLANNED: "plans to edit",
    Source.MENTIONED: "mentions",
    Source.DESCRIBED: "describes",
}


def label(admission: Admission) -> Span:
    """The verdict in a few cells, for a card."""
    tone = TONES[admission.verdict]
    if admission.verdict is Verdict.CONFLICT:
        return f"conflict {task_names(admission.rivals(conflict=True), 1)}", tone
    if admission.verdict is Verdict.UNCHECKABLE:
        return "uncheckable", tone
    if admission.overlaps:
        return f"≈{task_names(admission.rivals(conflict=False), 1)}", tone
    return ("clear", tone) if admission.verdict is Verdict.CLEAR else ("caveats", Tone.MUTED)


def what_is_shared(overlap: Overlap) -> str:
    return "same code" if overlap.likely_clash else "same file"


def clash_reason(overlap: Overlap) -> str:
    """Say in a few words why the two tasks are, or are not, expected to change the same lines of this file."""
    clash = overlap.clash
    reasons = {
        ClashBasis.WEAK: "only one of them, at most, is known to edit it",
        ClashBasis.SAME_LINES: f"both have changed it at line {clash.number}",
        ClashBasis.OTHER_LINES: "their changes so far are in different places",
        ClashBasis.BOTH_CREATE: "both create it",
        ClashBasis.SAME_NAMES: f"both mean to change {listed(clash.names)}",
        ClashBasis.SMALL_FILE: f"it has only {count(clash.number, 'line')}",
        ClashBasis.MANY_FILES: f"they edit {clash.number} of the same files",
        ClashBasis.SAME_FILE: "nothing shows that they change the same part of it",
    }
    return reasons[clash.basis]


def clash_text(clash: Clash) -> str:
    """Word a clash by its worst file, as in "same code as t7 in a.py: both mean to change load"."""
    if not clash.overlaps:
        return f"no file in common with t{clash.task}"
    worst = clash.overlaps[0]
    return f"{what_is_shared(worst)} as t{clash.task} in {worst.path}: {clash_reason(worst)}"


def unverified(admission: Admission) -> list[Caveat]:
    """The caveats other than weak overlaps."""
    return [caveat for caveat in admission.caveats if caveat.code not in (DESCRIBED_OVERLAP, WEAK_OVERLAP)]


def _caveats(admission: Admission) -> list[str]:
    caveats = unverified(admission)
    old = [caveat.task for caveat in caveats if caveat.code == "old_claim"]
    if len(old) <= 2:
        return [caveat.detail for caveat in caveats]
    rest = [caveat.detail for caveat in caveats if caveat.code != "old_claim"]
    return [*rest, f"claimed over 14 days ago, so they give only caveats: {task_names(old, len(old))}"]


def _shared(admission: Admission, *, conflict: bool) -> list[str]:
    def paths(task: str) -> str:
        return listed([o.path for o in admission.overlaps if o.task == task and o.conflict is conflict])

    return [f"t{task} on {paths(task)}" for task in admission.rivals(conflict=conflict)]


def gaps(admission: Admission) -> list[str]:
    """Everything short of a conflict that keeps the verdict from CLEAR."""
    weak = [f"weak overlap with {text}" for text in _shared(admission, conflict=False)]
    return [*(cause.what for cause in admission.causes), *weak, *_caveats(admission)]


def display(admission: Admission) -> str:
    if admission.verdict is Verdict.CONFLICT:
        return "conflict with " + "; ".join(_shared(admission, conflict=True))
    if admission.verdict is Verdict.UNCHECKABLE:
        return "could not be checked: " + "; ".join(cause.what for cause in admission.causes)
    if admission.verdict is Verdict.CLEAR_CAVEATED:
        return "no conflict found, but: " + "; ".join(gaps(admission))
    return "no known conflict at check time"


def _side(name: str, touch: Touch) -> Line:
    place = f", plan line {touch.line_number}" if touch.line_number else ""
    why = re.sub("[ \t]+", " ", touch.why)
    why = why if len(why) <= 140 else f"{why[:139]}…"
    return line(f"{name} {_VERBS[touch.source]} it{place}: ", (why, Tone.MUTED), indent=2)


def overlap_lines(overlap: Overlap, me: str = "this task") -> list[Line]:
    mark = ("conflict ", Tone.BAD) if overlap.conflict else ("≈ ", Tone.ACCENT)
    head = line(mark, f"t{overlap.task} ", (overlap.path, Tone.STRONG), target=overlap)
    return [head, _side(me, overlap.mine), _side(f"t{overlap.task}", overlap.theirs)]


def admission_lines(admission: Admission, most: int = 40) -> list[Line]:
    lines: list[Line] = []
    if admission.verdict is Verdict.CLEAR:
        lines.append(line(("No known conflict at check time.", Tone.GOOD)))
    elif admission.verdict is Verdict.CLEAR_CAVEATED:
        lines.append(line("No conflict found, with these caveats."))
    ordered = sorted(admission.overlaps, key=lambda overlap: not overlap.conflict)
    lines += [text for overlap in ordered[:most] if overlap.conflict for text in overlap_lines(overlap)]
    for cause in admission.causes:
        lines += [line(("? ", Tone.WARN), cause.what), muted(f"{cause.remedy}.", 2)]
    lines += [text for overlap in ordered[:most] if not overlap.conflict for text in overlap_lines(overlap)]
    if len(ordered) > most:
        lines.append(muted(f"and {count(len(ordered) - most, 'more shared file')}"))
    lines += [muted(f"· {text}") for text in _caveats(admission)]
    if admission.dead:
        lines.append(muted(f"· not compared, since the holder is dead: {task_names(admission.dead)}"))
    if not any(cause.scope in ("checker", "locks") for cause in admission.causes):
        compared = f"Compared with {task_names(admission.compared, 12)}."
        lines += [BLANK, muted(compared if admission.compared else "Nothing else in flight to compare with.")]
    return lines
