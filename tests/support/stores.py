"""A small web shop whose tasks are plain prose, with no plans and no paths."""

CODE = {
    "shop/export.py": "def export_csv(cart):\n    first = cart.items[0]\n    return render_rows(first, cart.items)\n",
    "shop/login.py": "def check_password(user, password):\n    return hash_password(password) == user.password_hash\n",
    "shop/invoice.py": "def invoice_total(lines, vat_rate):\n    return sum(lines) * (1 + vat_rate)\n",
    "shop/mailer.py": "def send_receipt(order, smtp):\n    smtp.send(order.address, receipt_text(order))\n",
    "tests/test_export.py": "def test_export_csv():\n    assert export_csv(cart_with_one_item())\n",
}
EXPORT_FIX = {
    "shop/export.py": "def export_csv(cart):\n    if cart.is_empty():\n        return ''\n    return rows(cart)\n"
}


def write_task(repo, id, title, text="", notes="", **fields):
    return repo.task(id, "task", f"<!-- title: {title} -->\n{notes}\n{text}", **fields)


def open_shop(repo):
    """t1 is about the export, t2 about logging in and t3 about invoices. All are committed, and none is done."""
    repo.commit("Start the shop", CODE)
    write_task(repo, 1, "Export fails for empty carts", "Exporting a cart with no items crashes.")
    write_task(repo, 2, "Lock the account after five wrong passwords", "People can try passwords for ever at login.")
    write_task(repo, 3, "Round the VAT on invoices", "The invoice total has too many decimals.")
    repo.commit("Write the tasks")
    return repo
