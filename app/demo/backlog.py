"""The demo shop's tasks. Between them they show every kind of evidence, every grade and every verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...store.formats.nodes import Value
from ...store.layout import task_path
from .code import CodeEdit


@dataclass(frozen=True, slots=True)
class Story:
    id: str
    name: str  # The title, which also names the file.
    description: str
    fields: Mapping[str, Value] = field(default_factory=dict[str, Value])
    baseline: str = ""  # The name of a commit in the history.
    plan: str = ""
    approved: bool = False
    # What the scripted agent does. Without it, the agent leaves a comment in each file.
    work: tuple[CodeEdit, ...] = ()
    rounds: int = 0  # How long the agent pretends to test, if not as the task's effort says.
    question: tuple[str, ...] = ()  # What the agent asks before it starts, and then the choices that it offers.


def _plan(steps: Mapping[str, str]) -> str:
    """Return a plan with one step for each file that it edits."""
    rows = "".join(f"{number}. {step.format(path)}\n" for number, (path, step) in enumerate(steps.items(), 1))
    return f"---\nedits: [{', '.join(steps)}]\n---\n\n## Steps\n\n{rows}"


_STALE = (
    Story(
        "12",
        "Retry failed logins",
        "When the customer lookup times out, `sign_in` in lib/auth.py should try once more before it gives up.",
        {
            "priority": "high",
            "effort": "low",
            "issue_type": "bug",
            "labels": ["auth"],
            "file_references": ["lib/auth.py:8-12", "lib/login.py"],
            "boardcol": "now",
        },
        baseline="tokens",
    ),
    Story(
        "15",
        "Rate limit the API",
        "Limit each key to 100 requests a minute, in api/routes.py.",
        {
            "labels": ["api"],
            "file_references": ["api/routes.py", "api/limits.py", "api/buckets.py"],
            "boardcol": "next",
        },
        baseline="sessions",
    ),
    Story(
        "20",
        "Send HTML receipts",
        "Receipts from lib/mail.py are plain text. Put an HTML version beside each text in `templates/`.",
        {"priority": "low", "file_references": ["lib/mail.py", "/srv/shop/receipt.html"]},
        baseline="lockout",
    ),
    Story(
        "28",
        "Refuse expired coupons",
        "legacy/checkout.py takes a coupon of any age. Check its date there.",
        {"priority": "high", "issue_type": "bug", "labels": ["orders"]},
    ),
    Story(
        "29",
        "Charge tax on shipping",
        "In lib/prices.py, `shipping_cost` ignores tax. Multiply it by `tax_rate` for the customer's country.",
        {"issue_type": "bug", "labels": ["orders"]},
    ),
    Story("30", "Allow partial refunds", "`refund` in lib/payments.py always returns the whole amount."),
    Story(
        "35",
        "Add a health check endpoint",
        "The load balancer needs one. Create api/health.py, which pings the database.",
        {"labels": ["api"], "effort": "low"},
    ),
    Story(
        "36",
        "Stop logging card numbers",
        'lib/payments.py writes every card number to the log:\n\n```\nlog.info("charging %s", order.card_number)\n```',
        {"priority": "high", "issue_type": "bug"},
    ),
    Story(
        "37", "Show prices in yen", "`format_price` in lib/utils.py knows only euros and dollars.", {"priority": "low"}
    ),
)
_SOUND = (
    Story(
        "13",
        "Export orders as CSV",
        "Accounting wants a monthly CSV of all orders.",
        {"priority": "high", "labels": ["orders"], "file_references": ["lib/orders.py"], "boardcol": "now"},
        baseline="discounts",
        plan=_plan({"lib/orders.py": "Add `in_month` to {}.", "lib/export.py": "Write the rows in the new {}."}),
        work=(
            CodeEdit(
                "lib/orders.py", "", "\n\ndef in_month(month):\n    return [o for o in ORDERS if o.month == month]\n"
            ),
            CodeEdit(
                "lib/export.py", "", "def export(month, file):\n    csv.writer(file).writerows(in_month(month))\n"
            ),
        ),
    ),
    Story(
        "14",
        "Rotate signing keys",
        "Tokens are signed with one key that never changes.",
        {"priority": "high", "labels": ["auth"], "file_references": ["lib/tokens.py"], "boardcol": "next"},
        baseline="hashing",
        plan="## Steps\n\n1. Update `sign` in lib/tokens.py to take a key id.\n2. Run `sh tests/run.sh`.\n",
        work=(
            CodeEdit("lib/tokens.py", "def sign(claims):", "def sign(claims, key_id):"),
            CodeEdit("lib/tokens.py", "(KEY, claims)", "(KEYS[key_id], claims)"),
        ),
    ),
    Story(
        "16", "Make checkout feel faster", "Customers say that paying feels slow. Find out why.", {"boardcol": "later"}
    ),
    Story(
        "17",
        "Save carts for later",
        "A customer who signs out loses the cart from lib/cart.py.",
        plan=_plan({"lib/auth.py": "Change `sign_out` in {} to save the cart first."}),
        work=(CodeEdit("lib/auth.py", "    session.clear()", '    save_cart(session["cart"])\n    session.clear()'),),
    ),
    Story(
        "18",
        "Document the discount rules",
        "Explain in README.md how discounts are applied.",
        {"issue_type": "documentation", "verifies": ["t7"]},
        baseline="discounts",
    ),
    Story(
        "19",
        "Review the tax tables",
        "Check the tax work against lib/orders.py. Its commits never reached this repository.",
        {"issue_type": "test", "verifies": ["t6"]},
        baseline="sessions",
    ),
    Story(
        "21",
        "Move to payments v2",
        "The gateway that lib/payments.py calls retires v1.",
        {"children_to_implement": ["t21_1", "t21_2"], "effort": "high", "boardcol": "next"},
    ),
    Story(
        "21_1",
        "Add the v2 client",
        "Add a v2 client to lib/payments.py.",
        work=(
            CodeEdit("lib/payments.py", "", '\n\ndef charge_v2(order):\n    return gateway.post("/v2/pay", order)\n'),
        ),
    ),
    Story(
        "21_2",
        "Switch checkout to v2",
        "Use the new client in lib/orders.py.",
        {"depends": ["t21_1"]},
        work=(CodeEdit("lib/orders.py", '"paid": False', '"paid": charge_v2(cart)'),),
    ),
    Story("22", "Drop the old token format", "Remove it from api/routes.py.", {"depends": ["t31"], "labels": ["auth"]}),
    Story(
        "23",
        "検索を日本語に対応 🔎",
        'web/search.ts does not encode its query: `fetch("/v1/products?q=" + text)`.',
        {"priority": "low", "issue_type": "bug"},
        work=(CodeEdit("web/search.ts", "+ text)", "+ encodeURIComponent(text))"),),
    ),
    Story(
        "24",
        "Check the release by hand",
        "- [x] Sign in, as in lib/auth.py\n- [defer] Pay with a real card",
        {"priority": "low", "issue_type": "manual_verification"},
    ),
    Story("25", "Gift cards", "Redeem them in `legacy/`.", {"status": "Postponed", "boardcol": "later"}),
    Story("26", "Dark mode", "A rough idea for web/product.ts.", {"status": "Editing", "priority": "low"}),
)
# One agent works on, one waits for approval of a plan that meets the first one's code, and two are soon done. Of those,
# the second leaves debug output behind, so its tests fail. The last agent has a question.
_FLYING = (
    Story(
        "31",
        "Cache auth tokens",
        "Signing a token on every request is slow.",
        {"priority": "high", "effort": "high", "labels": ["auth"], "boardcol": "now"},
        plan=_plan(
            {"lib/auth.py": "Change `sign_in` in {} to keep the token.", "lib/tokens.py": "Cache `sign` in {}."}
        ),
        approved=True,
        rounds=180,
        work=(
            CodeEdit("lib/auth.py", "        return customer\n", "        return keep_token(customer)\n"),
            CodeEdit("lib/tokens.py", "def sign(", "@functools.cache\ndef sign("),
        ),
    ),
    Story(
        "32",
        "Keep an audit log",
        "Record every sign-in.",
        {"labels": ["auth"], "boardcol": "now"},
        plan=_plan({"lib/auth.py": "Change `sign_in` in {} to record it.", "lib/audit.py": "Write the new {}."}),
        work=(
            CodeEdit(
                "lib/auth.py",
                "        return customer\n",
                '        record("signed in", email)\n        return customer\n',
            ),
            CodeEdit(
                "lib/audit.py", "", '"""The audit log."""\n\n\ndef record(event, email):\n    LOG.add(event, email)\n'
            ),
        ),
    ),
    Story(
        "33",
        "Show stock on product pages",
        "Say how many are left.",
        {"effort": "low", "boardcol": "now"},
        plan=_plan({"web/stock.ts": "Word the count in the new {}.", "web/product.ts": "Show it from `page` in {}."}),
        approved=True,
        work=(
            CodeEdit("web/stock.ts", "", "export function stock(left: number) {\n  return `Only ${left} left`;\n}\n"),
            CodeEdit(
                "web/product.ts", "export function title", 'import { stock } from "./stock";\n\nexport function title'
            ),
            CodeEdit("web/product.ts", "</h1>`", "</h1><p>${stock(product.left)}</p>`"),
            CodeEdit("README.md", "", "\nProduct pages say how many are left.\n"),
        ),
    ),
    Story(
        "34",
        "Ignore case in emails",
        "A customer who types a capital letter cannot be found.",
        {"effort": "low", "issue_type": "bug", "boardcol": "now"},
        plan=_plan({"lib/customers.py": "Change `find_customer` in {} to fold the case."}),
        approved=True,
        work=(
            CodeEdit(
                "lib/customers.py",
                "    return CUSTOMERS.get(email)",
                '    print("looking for", email)\n    return CUSTOMERS.get(email.casefold())',
            ),
        ),
    ),
    Story(
        "38",
        "Offer gift wrapping",
        "Customers want their presents wrapped, for a fee.",
        {"effort": "low", "boardcol": "now"},
        plan=_plan({"lib/wrapping.py": "Work the fee out in the new {}."}),
        approved=True,
        question=("Is the fee for each item, or for the whole order?", "For each item", "For the whole order"),
        work=(CodeEdit("lib/wrapping.py", "", '"""Gift wrapping."""\n\nFEE = 3\n'),),
    ),
)
STORIES = (*_STALE, *_SOUND, *_FLYING)
IN_FLIGHT = tuple(story.id for story in _FLYING)
# Two can start at once. The others wait for a clash to clear, for a dependency, and for the user.
QUEUED = ("13", "14", "21_1", "21_2", "29")
BROKEN = {task_path("27", "newsletter_signup"): "---\npriority: low\npriority: high\n---\nA key stands twice.\n"}
# The subject, the decision, the commit at which it was recorded, and the file that it rests on.
CONCLUSIONS = (
    ("How are passwords compared?", "Only through check_password, never as plain text.", "hashing", "lib/auth.py"),
    ("Where are orders priced?", "In the cart; an order only copies its lines.", "discounts", "lib/orders.py"),
)
