"""The `KEY:field|field` lines that scripts written for the `ait` tools read."""

import os
import re
from collections.abc import Callable, Iterator

from ...checks.admission.decide import DESCRIBED_OVERLAP, WEAK_OVERLAP
from ...checks.admission.report import display
from ...checks.admission.result import Admission
from ...checks.staleness.premise_report import headline
from ...checks.staleness.premise_result import EvidenceKind, Premise
from ...store.text import visible

_ENCODED = re.compile("[%|\x00-\x08\x0a-\x1f\x7f-\x9f\udc80-\udcff]")


def encoded(path: str) -> str:
    return _ENCODED.sub(lambda match: "".join(f"%{byte:02X}" for byte in os.fsencode(match[0])), path)


def premise_lines(premise: Premise) -> Iterator[str]:
    yield (
        f"BASELINE:{encoded(premise.baseline)}|{encoded(premise.baseline_time)}"
        if premise.baseline
        else "BASELINE:NONE"
    )
    yield f"CHECKED:{premise.checked or 'NONE'}"
    yield f"FILES:{len({*premise.watched, *(row.path for row in premise.evidence)})}"
    for row in premise.evidence:
        path = encoded(row.path)
        if row.kind is EvidenceKind.DELETED:
            subject = visible(row.commits[0].subject) if row.commits else ""
            yield f"DELETED:{path}|{','.join(row.tasks)}|{subject}"
        elif row.kind in (EvidenceKind.CHANGED, EvidenceKind.ADDED):
            yield f"CHANGED:{path}|{len(row.commits)}|{','.join(row.tasks)}"
        else:
            yield f"UNKNOWN:{path}|{row.kind}"
    yield f"DISPLAY:{visible(headline(premise))}"
    yield f"DECISION:{premise.decision}"


def admission_lines(admission: Admission, tasks_touching: Callable[[str], int]) -> Iterator[str]:
    yield f"VERDICT:{admission.verdict}"
    for caveat in admission.caveats:
        path = f":{encoded(caveat.detail)}" if caveat.code in (DESCRIBED_OVERLAP, WEAK_OVERLAP) else ""
        yield f"CAVEAT:{caveat.scope}|{caveat.code}{path}"
    for cause in admission.causes:
        yield f"UNCHECKABLE_CAUSE:{cause.scope}|{cause.code}"
    for overlap in admission.overlaps:
        yield f"OVERLAP:{overlap.task}|{overlap.theirs.source}|{tasks_touching(overlap.path)}|{encoded(overlap.path)}"
    yield f"DISPLAY:{visible(display(admission))}"
