"""Gates are the checks, such as `tests_pass`, that the `ait` tools record on a task. aitboard reads them only."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import FormatError
from ..files import read_text
from ..layout import METADATA
from . import frontmatter, nodes
from .nodes import Node

_RUN = re.compile(r"^>[ \t]*\*\*\S+[ \t]+gate:(\w+)\*\*(.*)", re.M)
_SATISFIED = re.compile(r"\bstatus=(?:pass|skip)(?!\S)")


@dataclass(frozen=True, slots=True)
class GateRule:
    """The project's settings for one gate, from `gates.yaml`."""

    blocks_dependents: bool = False
    signature: str = ""  # Where a person's signature is kept. It has the placeholders <task-id> and <gate>.


def _names(fields: Node, key: str) -> list[str]:
    return [item.value for item in fields.get(key).items() if item.value]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def declared_gates(fields: Node) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the gates that `ait` enforces on a task, and the further ones that hold back its dependents.

    A claim by `ait` writes the enforced set as `active_gates`, which counts only while its digest matches.
    """
    gates, further = _names(fields, "gates"), _names(fields, "also_blocks_dependents")
    if digest := fields.get("active_gates_digest").value:
        active, filtered = _names(fields, "active_gates"), _names(fields, "active_gates_filtered")
        present = any(key.text == "gates" for key, _ in fields.pairs())
        source = f"gates={','.join(gates) if present else 'absent'}"
        result = f"active={','.join(active)}|filtered={','.join(filtered)}"
        if digest.split(".")[::2] == [_digest(source), _digest(result)]:
            return tuple(active), tuple(gate for gate in further if gate not in filtered)
    return tuple(gates), tuple(further)


def passed_gates(body: str) -> tuple[str, ...]:
    """Return the gates whose last recorded run passed or was skipped."""
    last = dict(_RUN.findall(body)) if "gate:" in body else {}
    return tuple(gate for gate, facts in last.items() if _SATISFIED.search(facts))


def pending_gates(text: str) -> tuple[str, ...]:
    """Return the enforced gates of the task file `text` that have not passed."""
    parts = frontmatter.split(text)
    passed = passed_gates(parts.body)
    return tuple(gate for gate in declared_gates(parts.parse())[0] if gate not in passed)


def read_gate_rules(root: Path) -> dict[str, GateRule]:
    """Return the project's gate rules. With none that can be read, no gate releases a dependent early."""
    try:
        gates = nodes.parse(read_text(root / METADATA / "gates.yaml", follow=True)).get("gates")
    except (FormatError, OSError):
        return {}
    return {
        name.text: GateRule(rule.get("blocks_dependents").value.lower() == "true", rule.get("signal_target").value)
        for name, rule in gates.pairs()
    }


def signed_for_some_code(root: Path, task_id: str, gates: Iterable[str], rules: dict[str, GateRule]) -> bool:
    """Say whether one of `gates` has a signature that holds for one state of the code, which only `ait` can check."""
    for gate in gates:
        path = rules.get(gate, GateRule()).signature.replace("<task-id>", f"t{task_id}").replace("<gate>", gate)
        try:
            if path and "code_digest=" in read_text(root / path, follow=True):
                return True
        except (FormatError, OSError):
            continue
    return False
