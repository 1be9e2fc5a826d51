"""What the scripted agent answers when it is asked to audit one of the demo's stale tasks."""

import json
import re

from .backlog import STORIES

# For each task: the verdict, the reason, and the file that shows it.
_OPINIONS = {
    "12": ("holds", "sign_in still gives up after one lookup.", "lib/auth.py"),
    "15": ("holds", "A limit is defined, but no route uses it yet.", "api/limits.py"),
    "20": ("shifted", "Receipts are still plain text, but the templates have moved.", "web/mail/receipt.txt"),
    "28": ("obsolete", "The old checkout is gone, and orders take no coupons.", "lib/orders.py"),
    "29": ("obsolete", "Shipping is free, so there is nothing to tax.", "lib/prices.py"),
    "30": ("holds", "refund now takes a reason, but still no amount.", "lib/payments.py"),
    "35": ("obsolete", "The endpoint exists, and pings the database.", "api/health.py"),
    "36": ("obsolete", "charge no longer logs anything.", "lib/payments.py"),
    "37": ("shifted", "format_price still knows no yen, but it has moved.", "lib/money.py"),
}
_CORRECTIONS = {"templates/": "web/mail/", "lib/utils.py": "lib/money.py"}


def scripted_audit(question: str) -> str | None:
    """Return the answer to an audit's question. Any other question has none."""
    asked = re.match(r"Audit task t(\w+)", question)
    if asked is None:
        return None
    story = next((story for story in STORIES if story.id == asked[1]), None)
    if story is None or story.id not in _OPINIONS:
        return "The demo's script has an opinion only on the tasks that were stale at the start."
    verdict, why, path = _OPINIONS[story.id]
    rewrite = story.description
    for old, new in _CORRECTIONS.items():
        rewrite = rewrite.replace(old, new)
    answer = {"verdict": verdict, "why": f"{why} (A scripted answer.)", "evidence": [{"path": path}]}
    return json.dumps({**answer, "rewrite": rewrite if verdict == "shifted" else None})
