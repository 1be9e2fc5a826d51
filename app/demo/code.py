"""The demo shop's code, as a history of commits."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Change:
    name: str  # Tasks and conclusions refer to the commit by this.
    days_ago: int
    subject: str
    files: Mapping[str, str | None]  # None deletes one.


_AUTH = '''"""Signing customers in."""

from .customers import find_customer

MAX_ATTEMPTS = 3


def sign_in(email, password):
    customer = find_customer(email)
    if customer and customer.password == password:
        return customer
    return None


def sign_out(session):
    session.clear()
'''
_HASHED = _AUTH.replace("customer.password == password", "customer.check_password(password)")
_LOCKING = _HASHED.replace("    return None", "    customer.failures += 1\n    return None")
_SESSION = '''"""A signed-in customer's session."""


def start(customer):
    return {"customer": customer.id, "cart": []}


def is_open(session):
    return "customer" in session
'''
_CART = '''"""The shopping cart."""


def add(cart, product, quantity=1):
    cart.append((product, quantity))


def total(cart):
    return sum(product.price * quantity for product, quantity in cart)
'''


def _module(about: str, call: str, result: str) -> str:
    return f'"""{about}"""\n\n\ndef {call}:\n    return {result}\n'


HISTORY = (
    Change(
        "start",
        60,
        "Open the shop",
        {
            "README.md": "# shop\n\nA small web shop, made up for the aitboard demo.\n",
            "lib/auth.py": _AUTH,
            "lib/login.py": _SESSION,
            "lib/cart.py": _CART,
            "lib/customers.py": _module("Customer records.", "find_customer(email)", "CUSTOMERS.get(email)"),
            "lib/orders.py": _module("Orders.", "place(cart)", '{"lines": list(cart), "paid": False}'),
            "lib/payments.py": _module("Taking payments.", "charge(order)", 'gateway.post("/v1/charge", order)'),
            "lib/mail.py": _module("Mail to customers.", "receipt(order)", 'f"Thank you for order {order.id}"'),
            "api/routes.py": _module("The public API.", "routes()", '["/v1/orders", "/v1/products"]'),
            "web/product.ts": "export function title(product: Product): string {\n  return product.name;\n}\n",
            "web/search.ts": "export function search(text: string) {\n  return fetch(`/v1/products?q=${text}`);\n}\n",
            "tests/run.sh": "#!/bin/sh\n# Fails on a merge marker.\n! grep -rn '^<<<<<<<' lib api web\n",
        },
    ),
    Change(
        "tokens", 45, "Sign API tokens (t3)", {"lib/tokens.py": _module("API tokens.", "sign(claims)", "KEY + claims")}
    ),
    Change("hashing", 30, "Hash passwords (t5)", {"lib/auth.py": _HASHED}),
    Change("discounts", 24, "Apply discounts in the cart (t7)", {"lib/cart.py": _CART.replace("price", "sale_price")}),
    Change("sessions", 18, "Rename login to session (t8)", {"lib/login.py": None, "lib/session.py": _SESSION}),
    Change("lockout", 12, "Count failed sign-ins (t9)", {"lib/auth.py": _LOCKING}),
    Change("limits", 8, "Add request limits (t10)", {"api/limits.py": _module("Request limits.", "limit(key)", "100")}),
    Change("rounding", 4, "Round cart totals (t11)", {"lib/cart.py": _CART.replace("price", "rounded_price")}),
)
