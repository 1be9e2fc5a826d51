"""The ways in which people name code, and the changes that only look as if they mattered."""

import pytest

from support.stale_projects import commit_on, facts, staleness, written_against

CART = """class Cart:
    def total(self):
        return sum(line.price for line in self.lines)

    def empty(self):
        self.lines = []
"""
NO_TOTAL = "class Cart:\n    def empty(self):\n        self.lines = []\n"
CACHE = """package store

type Cache struct{}
type Disk struct{}

func (c *Cache) Get(key string) string { return c.read(key) }
func (d *Disk) Get(key string) string { return d.load(key) }
func Open(path string) *Cache { return nil }
"""


def after(repo, code, body, change):
    written_against(repo, {"keep.txt": "kept\n", **code}, body)
    commit_on(repo, "04-01", "Change the code", change)
    return staleness(repo)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("shop/cart.py", "See https://example.com/team/shop/blob/main/shop/cart.py for the fault."),
        ("shop/cart.py", "See https://example.com/team/shop/-/blob/fix/totals/shop/cart.py#L2."),
        ("shop/cart.py", "The fault is in `shop.cart`."),
        ("src/parts/Card.tsx", "Restyle `@/parts/Card`."),
        ("src/net/pool.rs", "Speed up `crate::net::pool`."),
    ],
)
def test_a_file_is_known_by_a_link_and_by_the_name_that_imports_it(repo, path, body):
    assert facts(after(repo, {path: "one\ntwo\n"}, body, {path: None})) == [("path_gone", path, "", "")]


def test_a_link_to_the_readme_of_some_project_is_not_this_projects_readme(repo):
    body = "Do as https://example.com/other/tool/blob/main/README.md says."
    assert facts(after(repo, {"README.md": "# Shop\n"}, body, {"README.md": None})) == []


def test_a_folder_is_known_without_its_last_slash(repo):
    result = after(repo, {"shop/old/cart.py": CART}, "Tidy shop/old before the release.", {"shop/old/cart.py": None})
    assert facts(result) == [("folder_gone", "shop/old/", "", "")]


@pytest.mark.parametrize("name", ["Cart.total", "Cart#total", "Cart::total"])
def test_a_plain_word_is_a_name_beside_its_class(repo, name):
    result = after(repo, {"cart.py": CART}, f"Round the result of {name} to cents.", {"cart.py": NO_TOTAL})
    assert facts(result) == [("name_gone", "cart.py", "Cart.total", "")]


def test_an_edit_to_one_method_is_not_held_against_a_task_about_another(repo):
    change = {"cart.py": CART.replace("self.lines = []", "self.lines.clear()")}
    assert facts(after(repo, {"cart.py": CART}, "Round `Cart.total` in cart.py.", change)) == []


@pytest.mark.parametrize(
    ("name", "removed", "gone"),
    [
        ("(*Cache).Get", "(c *Cache) Get", ["Cache.Get"]),
        ("Cache.Get", "(d *Disk) Get", []),
        ("store.Open", "func Open", ["Open"]),
        ("os.Open", "func Open", []),
    ],
)
def test_a_namesake_on_another_type_or_in_another_package_is_not_the_name(repo, name, removed, gone):
    rest = "".join(line for line in CACHE.splitlines(keepends=True) if removed not in line)
    result = after(repo, {"store/cache.go": CACHE}, f"Log each call of `{name}`.", {"store/cache.go": rest})
    assert [name for _, _, name, _ in facts(result)] == gone


def test_a_heading_is_known_by_its_anchor(repo):
    code = {"docs/guide.md": "# Guide\n\n## First steps\n\nRun it.\n"}
    result = after(repo, code, "Extend docs/guide.md#first-steps.", {"docs/guide.md": "# Guide\n\nRun it.\n"})
    assert [(kind, name) for kind, _, name, _ in facts(result)] == [("name_gone", "First steps")]


def test_a_style_class_is_a_name(repo):
    code = {"site.css": ".side-bar { color: red }\nbody { margin: 0 }\n"}
    result = after(repo, code, "Widen `.side-bar`.", {"site.css": "body { margin: 0 }\n"})
    assert facts(result) == [("name_gone", "site.css", "side-bar", "")]


@pytest.mark.parametrize("new", ["return 0", "return 0  # return sum(line.price for line in self.lines)"])
def test_an_indented_quote_is_gone_even_if_a_comment_keeps_it(repo, new):
    line = "return sum(line.price for line in self.lines)"
    result = after(repo, {"cart.py": CART}, f"In cart.py:\n\n    {line}\n", {"cart.py": CART.replace(line, new)})
    assert [kind for kind, *_ in facts(result)] == ["quote_gone"]


def test_a_name_that_only_a_comment_still_has_is_gone(repo):
    code = {"app.rb": "def send_invoice\n  post\nend\n"}
    result = after(repo, code, "Retry `send_invoice`.", {"app.rb": "# send_invoice was here.\n"})
    assert facts(result) == [("name_gone", "app.rb", "send_invoice", "")]


def test_a_name_that_only_a_comment_has_gained_does_not_exist_yet(repo):
    change = {"cart.py": CART + "# TODO: apply_coupon\n"}
    assert facts(after(repo, {"cart.py": CART}, "Add `apply_coupon` to cart.py.", change)) == []


@pytest.mark.parametrize(
    ("other", "body"),
    [
        ("# This is slow on macOS.\nx = 1\n", "Fix cart.py on macOS."),
        ("import json\nx = json.raw_decode(text)\n", "Use `raw_decode` in cart.py."),
    ],
)
def test_a_word_that_was_never_the_projects_own_is_not_missed(repo, other, body):
    assert facts(after(repo, {"cart.py": CART, "other.py": other}, body, {"other.py": "x = 1\n"})) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.js", "function payNow(a) { if (a) go(a) }\n", "function payNow(a) {\n  if (a) {\n    go(a);\n  }\n}\n"),
        ("a.ts", "type payNow = 'a' | 'b'\n", 'type payNow =\n  | "a"\n  | "b";\n'),
        ("a.ts", "interface payNow { a: string, b: string }\n", "interface payNow {\n  a: string;\n  b: string;\n}\n"),
        ("a.rs", "fn payNow() { match a { 1 => go(), } }\n", "fn payNow() { match a { 1 => { go() } } }\n"),
        ("a.sh", "function payNow {\n  go\n}\n", "payNow() {\n  go\n}\n"),
    ],
)
def test_a_formatter_changes_no_definition(repo, path, old, new):
    result = after(repo, {path: old}, f"Fix `payNow` in {path}.", {path: new})
    assert (result.grade, facts(result)) == ("touched", [])


@pytest.mark.parametrize("body", ["Fix `items.map(item => item.price * 2)` in a.js.", "Fix a.js:1."])
def test_a_formatter_makes_no_quote_or_cited_line_vanish(repo, body):
    old = "const all = items.map(item => item.price * 2)\nshow(all)\n"
    assert facts(after(repo, {"a.js": old}, body, {"a.js": old.replace("(item =>", "((item) =>")})) == []
