"""The admission check in words."""

import re

from ...store.styled_text import BLANK, Line, Span, Tone, line, muted, task_names
from ...store.text import count, listed
from .decide import CLAIM_IS_OLD, DESCRIBED_OVERLAP, WEAK_OVERLAP
from .result import Admission, Caveat, Clash, ClashBasis, Overlap, Source, Touch, Verdict

LIKELY_FILES_SHOWN = 5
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
    """Return the verdict in a few cells, for a card. Old claims are left out, since the board names them once."""
    if clashes := admission.likely_clashes:
        return f"conflict {task_names([clash.task for clash in clashes], 1)} same code", Tone.BAD
    if admission.verdict is Verdict.CONFLICT:
        return f"conflict {task_names(admission.rivals(conflict=True), 1)} same file", Tone.WARN
    if admission.verdict is Verdict.UNCHECKABLE:
        return "uncheckable", Tone.WARN
    old = _old_claims(admission)
    if near := [task for task in admission.rivals(conflict=False) if task not in old]:
        return f"≈{task_names(near, 1)}", Tone.ACCENT
    if any(caveat.task not in old for caveat in admission.caveats):
        return "caveats", Tone.MUTED
    return "clear", Tone.MUTED if old else Tone.GOOD


def _old_claims(admission: Admission) -> list[str]:
    return [caveat.task for caveat in admission.caveats if caveat.code == CLAIM_IS_OLD]


def what_is_shared(overlap: Overlap) -> str:
    return "same code" if overlap.likely_clash else "same file"


def clash_reason(overlap: Overlap) -> str:
    """Say in a few words why the two tasks are, or are not, expected to change the same lines of this file."""
    clash, names = overlap.clash, listed(overlap.clash.names)
    reasons = {
        ClashBasis.WEAK: "only one of them, at most, is known to edit it",
        ClashBasis.SAME_LINES: f"both have changed the same lines{f' of {names}' if names else ''}",
        ClashBasis.OTHER_LINES: "git can merge what they have changed in it so far",
        ClashBasis.NEW_FILE: "the file is new, and both write to it",
        ClashBasis.WHOLE_FILE: "one of them means to delete it or to write it anew",
        ClashBasis.CITED_LINES: f"both plans point at the lines around {clash.number}",
        ClashBasis.SAME_NAMES: f"both mean to change {names}",
        ClashBasis.OTHER_NAMES: f"they change different parts of it, {' and '.join(sorted(clash.names))}",
        ClashBasis.SAME_SUBJECT: f"both plans work with {names}",
        ClashBasis.SMALL_FILE: f"the file has only {count(clash.number, 'line')}",
        ClashBasis.MANY_FILES: f"they edit {clash.number} of the same files",
        ClashBasis.BOTH_EDIT: "both plainly edit it, and nothing shows that they keep to different parts",
        ClashBasis.SAME_FILE: "little suggests that they change the same part of it",
    }
    return reasons[clash.basis]


def clash_text(clash: Clash) -> str:
    """Word a clash by its worst file, as in "same code as t7 in a.py: both mean to change load"."""
    if not clash.overlaps:
        return f"no file in common with t{clash.task}"
    worst = clash.overlaps[0]
    return f"{what_is_shared(worst)} as t{clash.task} in {worst.path}: {clash_reason(worst)}"


def unverified(admission: Admission) -> list[Caveat]:
    """Return the caveats other than weak overlaps."""
    return [caveat for caveat in admission.caveats if caveat.code not in (DESCRIBED_OVERLAP, WEAK_OVERLAP)]


def _caveats(admission: Admission) -> list[str]:
    caveats = unverified(admission)
    old = _old_claims(admission)
    if len(old) <= 2:
        return [caveat.detail for caveat in caveats]
    rest = [caveat.detail for caveat in caveats if caveat.code != CLAIM_IS_OLD]
    return [*rest, f"claimed over 14 days ago, so they give only caveats: {task_names(old, len(old))}"]


def _shared(admission: Admission, *, conflict: bool) -> list[str]:
    def paths(task: str) -> str:
        return listed([o.path for o in admission.overlaps if o.task == task and o.conflict is conflict])

    return [f"t{task} on {paths(task)}" for task in admission.rivals(conflict=conflict)]


def gaps(admission: Admission) -> list[str]:
    """Word everything short of a conflict that keeps the verdict from CLEAR."""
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
    tone = Tone.BAD if overlap.likely_clash else Tone.WARN
    mark = ("conflict ", tone) if overlap.conflict else ("≈ ", Tone.ACCENT)
    head = line(mark, f"t{overlap.task} ", (overlap.path, Tone.STRONG), target=overlap)
    grade = [line((f"{what_is_shared(overlap)}: ", tone), clash_reason(overlap), indent=2)] if overlap.conflict else []
    return [head, *grade, _side(me, overlap.mine), _side(f"t{overlap.task}", overlap.theirs)]


def admission_lines(admission: Admission, most: int = 40) -> list[Line]:
    lines: list[Line] = []
    if admission.verdict is Verdict.CLEAR:
        lines.append(line(("No known conflict at check time.", Tone.GOOD)))
    elif admission.verdict is Verdict.CLEAR_CAVEATED:
        lines.append(line("No conflict found, with these caveats."))
    old = _old_claims(admission)
    ordered = sorted(admission.overlaps, key=lambda o: (not o.likely_clash, not o.conflict, o.task in old))
    lines += [text for overlap in ordered[:most] if overlap.conflict for text in overlap_lines(overlap)]
    for cause in admission.causes:
        lines += [line(("? ", Tone.WARN), cause.what), muted(f"{cause.remedy}.", 2)]
    lines += [text for overlap in ordered[:most] if not overlap.conflict for text in overlap_lines(overlap)]
    if len(ordered) > most:
        lines.append(muted(f"and {count(len(ordered) - most, 'more shared file')}"))
    lines += [muted(f"· {text}") for text in _caveats(admission)]
    if admission.dead:
        lines.append(muted(f"· not compared, since the holder is dead: {task_names(admission.dead)}"))
    if admission.likely_files:
        lines += [BLANK, line("Likely files, a guess:")]
        lines += (muted(path, 2) for path in admission.likely_files[:LIKELY_FILES_SHOWN])
    if not any(cause.scope in ("checker", "locks") for cause in admission.causes):
        compared = f"Compared with {task_names(admission.compared, 12)}."
        lines += [BLANK, muted(compared if admission.compared else "Nothing else in flight to compare with.")]
    return lines
