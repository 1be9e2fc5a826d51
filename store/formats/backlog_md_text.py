"""This module takes the Markdown body of a Backlog.md task apart."""

import re

from ..fences import Fenced, FenceTracker

_MARKER = re.compile(r"\s*<!--\s*((?:SECTION:)?[A-Z_]+):(BEGIN|END)\s*-->\s*")
_HEADING = re.compile(r"##[ \t]+(.*?)(?:[ \t]*\(optional\))?[ \t]*", re.I)
_PLAN_MARKER, _PLAN_HEADING = "SECTION:PLAN", "implementation plan"


def description_and_plan(body: str) -> tuple[str, str]:
    """Return all of `body` but its plan, and the plan. Neither has Backlog.md's section markers.

    The plan stands between its markers, or in an older file under its heading, up to the next one of that level.
    """
    description: list[str] = []
    plan: list[str] = []
    fences, section, under_plan_heading = FenceTracker(), "", False
    for line in re.split(r"\r\n|\r|\n", body):
        marker = _MARKER.fullmatch(line)
        if marker and (marker[1], marker[2]) == (section, "END"):
            # A fence that was left open ends with its section, or it would swallow all the later ones.
            fences, section, under_plan_heading = FenceTracker(), "", False
            continue
        if (place := fences.read(line)) is Fenced.OUTSIDE:
            if marker:
                section = section or (marker[1] if marker[2] == "BEGIN" else "")
                continue
            if not section and (heading := _HEADING.fullmatch(line)):
                name = heading[1].lower()
                under_plan_heading = name == _PLAN_HEADING
                if under_plan_heading or (name == "description" and not "".join(description).strip()):
                    continue
        in_plan = section == _PLAN_MARKER or (under_plan_heading and not section)
        kept = plan if in_plan else description
        # Where a plan or a marker was taken out, the blank lines around it would meet.
        if line.strip() or place is not Fenced.OUTSIDE or section or (kept and kept[-1].strip()):
            kept.append(line)
    return "\n".join(description).strip("\n"), "\n".join(plan).strip("\n")
