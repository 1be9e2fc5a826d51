"""The demo shop's tasks. Between them they show every kind of evidence and every verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...store.formats.layout import task_path
from ...store.formats.nodes import Value


@dataclass(frozen=True, slots=True)
class Story:
    id: str
    name: str
    description: str
    fields: Mapping[str, Value] = field(default_factory=dict[str, Value])
    baseline: str = ""  # The name of a commit in the history.
    plan: str = ""
    approved: bool = False


def _plan(*paths: str) -> str:
    steps = "".join(f"{number}. Change `{path}`.\n" for number, path in enumerate(paths, 1))
    return f"---\nedits: [{', '.join(paths)}]\n---\n\n## Steps\n\n{steps}"


IN_FLIGHT = ("31", "32", "33")
STORIES = (
    Story(
        "12",
        "retry_failed_logins",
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
        "13",
        "export_orders_as_csv",
        "Accounting wants a monthly CSV of all orders.",
        {"priority": "high", "labels": ["orders"], "file_references": ["lib/orders.py"], "boardcol": "now"},
        baseline="discounts",
        plan=_plan("lib/orders.py", "lib/export.py"),
    ),
    Story(
        "14",
        "rotate_signing_keys",
        "Tokens are signed with one key that never changes.",
        {"priority": "high", "labels": ["auth"], "file_references": ["lib/tokens.py"], "boardcol": "next"},
        baseline="hashing",
        plan="## Steps\n\n1. Update `sign` in lib/tokens.py to take a key id.\n2. Run `sh tests/run.sh`.\n",
    ),
    Story(
        "15",
        "rate_limit_the_api",
        "Limit each key to 100 requests a minute, in api/routes.py.",
        {
            "labels": ["api"],
            "file_references": ["api/routes.py", "api/limits.py", "api/buckets.py"],
            "boardcol": "next",
        },
        baseline="sessions",
    ),
    Story(
        "16", "make_checkout_feel_faster", "Customers say that paying feels slow. Find out why.", {"boardcol": "later"}
    ),
    Story("17", "save_carts_for_later", "Keep the cart from lib/cart.py after lib/session.py closes a session."),
    Story(
        "18",
        "document_the_discount_rules",
        "Explain in README.md how discounts are applied.",
        {"issue_type": "documentation", "verifies": ["t7"]},
        baseline="discounts",
    ),
    Story(
        "19",
        "review_the_tax_tables",
        "Check the tax work against lib/orders.py. Its commits never reached this repository.",
        {"issue_type": "test", "verifies": ["t6"]},
        baseline="sessions",
    ),
    Story(
        "20",
        "send_html_receipts",
        "Receipts from lib/mail.py are plain text.",
        {"priority": "low", "file_references": ["lib/mail.py", "/srv/shop/receipt.html"]},
        baseline="lockout",
    ),
    Story(
        "21",
        "move_to_payments_v2",
        "The gateway that lib/payments.py calls retires v1.",
        {"children_to_implement": ["t21_1", "t21_2"], "effort": "high", "boardcol": "next"},
    ),
    Story("21_1", "add_the_v2_client", "Add a v2 client to lib/payments.py."),
    Story("21_2", "switch_checkout_to_v2", "Use the new client in lib/orders.py.", {"depends": ["t21_1"]}),
    Story("22", "drop_the_old_token_format", "Remove it from api/routes.py.", {"depends": ["t31"], "labels": ["auth"]}),
    Story(
        "23",
        "検索を日本語に対応_🔎",
        "web/search.ts does not encode its query.",
        {"priority": "low", "issue_type": "bug"},
    ),
    Story(
        "24",
        "check_the_release_by_hand",
        "- [x] Sign in, as in lib/auth.py\n- [defer] Pay with a real card",
        {"priority": "low", "issue_type": "manual_verification"},
    ),
    Story("25", "gift_cards", "Sell them through lib/orders.py.", {"status": "Postponed", "boardcol": "later"}),
    Story("26", "dark_mode", "A rough idea for web/product.ts.", {"status": "Editing", "priority": "low"}),
    Story(
        "31",
        "cache_auth_tokens",
        "Signing a token on every request is slow.",
        {"priority": "high", "effort": "high", "labels": ["auth"], "boardcol": "now"},
        plan=_plan("lib/auth.py", "lib/tokens.py"),
        approved=True,
    ),
    Story(
        "32",
        "keep_an_audit_log",
        "Record every sign-in.",
        {"labels": ["auth"], "boardcol": "now"},
        plan=_plan("lib/auth.py", "lib/audit.py"),
    ),
    Story(
        "33",
        "show_stock_on_product_pages",
        "Say how many are left.",
        {"effort": "low", "boardcol": "now"},
        plan=_plan("web/stock.ts"),
        approved=True,
    ),
)
BROKEN = {task_path("27", "newsletter_signup"): "---\npriority: low\npriority: high\n---\nA key stands twice.\n"}
# The subject, the decision, the commit at which it was recorded, and the file that it rests on.
CONCLUSIONS = (
    ("How are passwords compared?", "Only through check_password, never as plain text.", "hashing", "lib/auth.py"),
    ("Where are orders priced?", "In the cart; an order only copies its lines.", "discounts", "lib/orders.py"),
)
