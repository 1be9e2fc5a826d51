"""The demo shop's code, as a history of commits. Each later commit outdates a task in its own way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...store.files import write_text
from .sources import FIRST_FILES


@dataclass(frozen=True, slots=True)
class CodeEdit:
    """One piece of a file is replaced. With no `old` text, `new` goes at the end, and the file is made if need be."""

    path: str
    old: str
    new: str

    def apply(self, folder: Path) -> None:
        """A rewrite that was already made changes nothing, so an agent that is started again can repeat its script."""
        file = folder / self.path
        text = file.read_text("utf-8") if file.exists() else ""
        if not self.new or self.new not in text:
            write_text(file, text.replace(self.old, self.new, 1) if self.old else text + self.new)


@dataclass(frozen=True, slots=True)
class PastCommit:
    name: str  # Tasks and conclusions refer to the commit by this.
    days_ago: int
    subject: str
    files: Mapping[str, str | None] = field(default_factory=dict[str, str | None])  # None deletes one.
    rewrites: tuple[CodeEdit, ...] = ()
    moves: Mapping[str, str] = field(default_factory=dict[str, str])

    def apply(self, root: Path) -> None:
        for old, new in self.moves.items():
            (root / old).rename(root / new)
        for path, text in self.files.items():
            if text is None:
                (root / path).unlink()
            else:
                write_text(root / path, text)
        for rewrite in self.rewrites:
            rewrite.apply(root)


def _between(path: str, start: str, end: str = "") -> str:
    """Return the part of a file's first version from `start` up to `end`, or to the end of the file."""
    rest = start + FIRST_FILES[path].partition(start)[2]
    return rest.partition(end)[0] if end else rest


_MONEY = _between("lib/utils.py", "def format_price")

HISTORY = (
    PastCommit("start", 60, "Open the shop", FIRST_FILES),
    PastCommit(
        "tokens",
        45,
        "Sign API tokens (t3)",
        {"lib/tokens.py": '"""API tokens."""\n\n\ndef sign(claims):\n    return hmac.new(KEY, claims).hexdigest()\n'},
    ),
    PastCommit(
        "hashing",
        30,
        "Hash passwords (t5)",
        rewrites=(CodeEdit("lib/auth.py", "customer.password == password", "customer.check_password(password)"),),
    ),
    PastCommit(
        "discounts",
        24,
        "Apply discounts in the cart (t7)",
        rewrites=(CodeEdit("lib/cart.py", "product.price", "product.sale_price"),),
    ),
    PastCommit("sessions", 18, "Rename login to session (t8)", moves={"lib/login.py": "lib/session.py"}),
    PastCommit("legacy", 16, "Remove the old checkout (t1)", {"legacy/checkout.py": None, "legacy/coupons.py": None}),
    PastCommit(
        "shipping",
        14,
        "Ship every order for free (t2)",
        rewrites=(
            CodeEdit("lib/prices.py", _between("lib/prices.py", "def shipping_cost", "def tax_rate"), ""),
            CodeEdit("lib/prices.py", "def tax_rate", "def vat_rate"),
        ),
    ),
    PastCommit(
        "lockout",
        12,
        "Count failed sign-ins (t9)",
        rewrites=(CodeEdit("lib/auth.py", "    return None", "    customer.failures += 1\n    return None"),),
    ),
    PastCommit(
        "money",
        11,
        "Give money its own module",
        {"lib/money.py": f'"""Amounts of money."""\n\n\n{_MONEY}'},
        (CodeEdit("lib/utils.py", f"\n\n{_MONEY}", ""),),
    ),
    PastCommit(
        "gateway",
        10,
        "Tidy the calls to the gateway (t4)",
        rewrites=(
            CodeEdit("lib/payments.py", '"charging %s", order.card_number', '"charging ...%s", order.card_number[-4:]'),
            CodeEdit("lib/payments.py", "def refund(order):", "def refund(order, reason):"),
        ),
    ),
    PastCommit(
        "limits",
        8,
        "Add request limits (t10)",
        {"api/limits.py": '"""Request limits."""\n\n\ndef limit(key):\n    return 100\n'},
    ),
    PastCommit("templates", 7, "Keep the mail templates with the web code", moves={"templates": "web/mail"}),
    PastCommit(
        "health",
        6,
        "Add a health check endpoint",
        {"api/health.py": '"""Whether the shop is up."""\n\n\ndef health():\n    return database.ping()\n'},
    ),
    PastCommit(
        "rounding",
        4,
        "Round cart totals (t11)",
        rewrites=(CodeEdit("lib/cart.py", "product.sale_price", "product.rounded_price"),),
    ),
)
