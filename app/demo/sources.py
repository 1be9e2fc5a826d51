"""The files of the demo shop's first commit."""

FIRST_FILES = {
    "README.md": "# shop\n\nA small web shop, made up for the aitboard demo.\n",
    ".gitignore": ".env\n.deps/\n",
    ".worktreeinclude": ".env\n",
    "lib/auth.py": '''\
"""Signing customers in."""

from .customers import find_customer

MAX_ATTEMPTS = 3


def sign_in(email, password):
    customer = find_customer(email)
    if customer and customer.password == password:
        return customer
    return None


def is_locked(customer):
    return customer.failures >= MAX_ATTEMPTS


def sign_out(session):
    session.clear()
''',
    "lib/login.py": '''\
"""A signed-in customer's session."""


def start(customer):
    return {"customer": customer.id, "cart": []}


def is_open(session):
    return "customer" in session
''',
    "lib/cart.py": '''\
"""The shopping cart."""


def add(cart, product, quantity=1):
    cart.append((product, quantity))


def total(cart):
    return sum(product.price * quantity for product, quantity in cart)
''',
    "lib/customers.py": '''\
"""Customer records."""


def find_customer(email):
    return CUSTOMERS.get(email)
''',
    "lib/orders.py": '''\
"""Orders."""


def place(cart):
    return {"lines": list(cart), "paid": False}
''',
    "lib/prices.py": '''\
"""What is added to the price of the goods."""


def shipping_cost(order):
    kilos = sum(line.weight for line in order.lines)
    return 490 if kilos < 2 else 890


def tax_rate(country):
    rates = {"DE": 0.19, "FR": 0.20, "JP": 0.10}
    return rates.get(country, 0.0)
''',
    "lib/payments.py": '''\
"""Taking payments."""


def charge(order):
    log.info("charging %s", order.card_number)
    return gateway.post("/v1/charge", order)


def refund(order):
    return gateway.post("/v1/refund", order)
''',
    "lib/mail.py": '''\
"""Mail to customers."""


def receipt(order):
    return f"Thank you for order {order.id}"
''',
    "lib/utils.py": '''\
"""Odds and ends."""


def slug(text):
    return text.lower()


def format_price(cents, currency="EUR"):
    whole, fraction = divmod(cents, 100)
    symbol = {"EUR": "€", "USD": "$"}[currency]
    return f"{symbol}{whole}.{fraction:02}"


def parse_price(text):
    digits = "".join(letter for letter in text if letter.isdigit())
    return int(digits or 0)
''',
    "legacy/checkout.py": '''\
"""The first checkout."""


def pay_now(basket, coupon):
    return basket.amount - coupon.value
''',
    "legacy/coupons.py": '"""Paper coupons."""\n\nCODES = {"WELCOME": 500}\n',
    "templates/receipt.txt": "Thank you for order {id}.\nWe will ship it soon.\n",
    "templates/welcome.txt": "Welcome to the shop, {name}.\n",
    "api/routes.py": '''\
"""The public API."""


def routes():
    return ["/v1/orders", "/v1/products"]
''',
    "web/product.ts": """\
export function title(product: Product): string {
  return product.name;
}

export function page(product: Product): string {
  return `<h1>${title(product)}</h1>`;
}
""",
    "web/search.ts": """\
export function search(text: string) {
  return fetch("/v1/products?q=" + text);
}
""",
    "tools/setup.sh": """\
#!/bin/sh
# Stands in for `npm install`. Every new worktree runs it, as the project's setup_command.
mkdir -p .deps && echo "Installed the dependencies." | tee .deps/installed
""",
    "tests/run.sh": """\
#!/bin/sh
check() {
  name=$1
  shift
  if found=$("$@" 2>&1); then echo "ok    $name"; else echo "FAIL  $name"; echo "$found"; failed=1; fi
}
nowhere() { ! grep -rnE "$1" lib api web; }

check "the settings in .env are here" test -f .env
check "the dependencies are installed" test -f .deps/installed
check "no merge marker is left" nowhere '^<<<<<<<'
check "no debug output is left" nowhere 'print\\(|console\\.log\\('
exit "${failed:-0}"
""",
}
# Git ignores these. A new worktree gets the first through .worktreeinclude, and the second from setup_command.
IGNORED_FILES = {".env": "GATEWAY_KEY=made-up\n", ".deps/installed": "Installed the dependencies.\n"}
