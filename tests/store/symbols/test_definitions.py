import pytest

from aitboard.store.symbols.index import parse

# For each language: a file, its definitions, and the same file laid out otherwise and with comments.
# In each, `total` takes `tax` and returns 1 + 2.
SOURCES = {
    "a.py": (
        "LIMIT = 3\nclass Cart:\n    size: int = 0\n    @cached\n    def total(self, tax):\n"
        "        local = f('a b', [1])\n        return 1 + 2\n",
        "constant LIMIT, class Cart, constant Cart.size, function Cart.total",
        "LIMIT=3  # Why.\nclass Cart:\n  size: int = 0\n  @cached\n  def total(\n    self,\n"
        '    tax,\n  ):\n    """Sum."""\n'
        '    local = f(\n "a b", [1,],\n)\n    # Sum.\n    return (\n 1 + 2\n)  # Done.\n',
    ),
    "a.js": (
        "const LIMIT = 3;\nclass Cart { total(tax) { const local = 'a'; return 1 + 2; } }\nconst twice = x => x * 2;\n",
        "constant LIMIT, class Cart, function Cart.total, function twice",
        'const LIMIT = 3\nclass Cart {\n /** Sum. */\n total(tax,) {\n const local = "a"\n'
        " return (1 + 2) // Done.\n}\n}\n"
        "const twice = (x) => x * 2\n",
    ),
    "a.ts": (
        "export interface Item { id: string }\nexport type Id = string;\n"
        "export class Cart { total(tax: number): number { return 1 + 2; } }\n",
        "type Item, constant Item.id, type Id, class Cart, function Cart.total",
        "export interface Item {\n id: string; // Unique.\n}\nexport type Id = string\n"
        "export class Cart {\n total(\n tax: number,\n): number {\n return 1 + 2\n }\n}\n",
    ),
    "a.tsx": (
        "export const Cart = () => { const total = (tax: number) => { return 1 + 2 }; return <b>{total(1)}</b> }\n",
        "function Cart, function Cart.total",
        "export const Cart = () => {\n const total = (tax: number) => {\n return 1 + 2;\n };\n"
        " return (\n<b>{total(1)}</b>\n);\n};\n",
    ),
    "a.go": (
        "package a\nconst Limit = 3\ntype Cart struct { size int }\n"
        "func (c *Cart) total(tax int) int { return 1 + 2 }\n",
        "constant Limit, type Cart, constant Cart.size, function Cart.total",
        "package a\nconst Limit = 3\ntype Cart struct {\n\tsize int // Items.\n}\n"
        "func (c *Cart) total(\n\ttax int,\n) int {\n\treturn 1 + 2\n}\n",
    ),
    "a.rs": (
        "const LIMIT: u8 = 3;\nstruct Cart<T> { size: T }\n"
        "impl<T> Cart<T> { fn total(&self, tax: u8) -> u8 { 1 + 2 } }\n",
        "constant LIMIT, type Cart, constant Cart.size, function Cart.total",
        "const LIMIT: u8 = 3;\nstruct Cart<T> {\n size: T,\n}\nimpl<T> Cart<T> {\n /// Sum.\n"
        " fn total(&self, tax: u8,) -> u8 {\n /* Sum. */ 1 + 2\n }\n}\n",
    ),
    "A.java": (
        "class Cart { static final int LIMIT = 3; int total(int tax) { return 1 + 2; } }\n",
        "class Cart, constant Cart.LIMIT, function Cart.total",
        "class Cart\n{\n static final int LIMIT = 3;\n /** Sum. */\n int total(int tax)\n {\n"
        " return 1+2; // Done.\n }\n}\n",
    ),
    "a.c": (
        "#define LIMIT 3\nstruct cart { int size; };\nchar *name(void);\nstatic int total(int tax) { return 1 + 2; }\n",
        "constant LIMIT, type cart, constant cart.size, function name, function total",
        "#define LIMIT   3\nstruct cart {\n int size; /* Items. */\n};\nchar* name(void);\n"
        "static int\ntotal(int tax)\n{\n return 1+2;\n}\n",
    ),
    "a.cpp": (
        "namespace shop { class Cart { int size; };\nint &Cart::total(int tax) { return 1 + 2; } }\n",
        "class shop.Cart, constant shop.Cart.size, function shop.Cart.total",
        "namespace shop {\nclass Cart {\n int size;\n};\nint& Cart::total(int tax) {\n // Sum.\n return 1 + 2;\n}\n}\n",
    ),
    "bin/tool": (
        "#!/usr/bin/env bash\nreadonly LIMIT=3\ntotal() { local n=1; echo $((1 + 2)); }\n",
        "constant LIMIT, function total",
        "#!/usr/bin/env bash\nreadonly LIMIT=3 # Why.\ntotal()\n{\n  # Sum.\n  local n=1\n  echo \\\n $((1 + 2))\n}\n",
    ),
}


def digests(path, text):
    return {each.qualified: (each.signature, each.body) for each in parse(path, text.encode())}


def total(path, text):
    return next(each for each in parse(path, text.encode()) if each.name == "total")


@pytest.mark.parametrize("path", SOURCES)
def test_definitions_have_kinds_and_qualified_names_and_locals_are_left_out(path):
    text, expected, _ = SOURCES[path]
    assert ", ".join(f"{each.kind} {each.qualified}" for each in parse(path, text.encode())) == expected


@pytest.mark.parametrize("path", SOURCES)
def test_formatting_comments_and_line_ends_change_no_digest(path):
    text, _, formatted = SOURCES[path]
    assert digests(path, text) == digests(path, formatted) == digests(path, text.replace("\n", "\r\n"))


@pytest.mark.parametrize("path", SOURCES)
def test_a_change_of_body_leaves_the_signature(path):
    text = SOURCES[path][0]
    before, after = total(path, text), total(path, text.replace("1 + 2", "1 - 2"))
    assert before.signature == after.signature and before.body != after.body


@pytest.mark.parametrize("path", [path for path in SOURCES if path != "bin/tool"])
def test_a_change_of_signature_leaves_the_body(path):
    text = SOURCES[path][0]
    before, after = total(path, text), total(path, text.replace("tax", "rate"))
    assert before.signature != after.signature and before.body == after.body


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\n        b()\n        c()", "if a:\n        b()\n    c()"),
        ("return (a + b) * c", "return a + b * c"),
        ("return 'a b'", "return 'ab'"),
    ],
)
def test_space_and_brackets_that_carry_meaning_are_no_formatting(before, after):
    assert digests("a.py", f"def f():\n    {before}\n") != digests("a.py", f"def f():\n    {after}\n")


def test_a_heading_spans_its_section_and_fenced_lines_are_no_headings():
    text = b"---\n# a comment\n---\n# Top\n````\n```\n# not one\n```\n````\n## Use\ntext\n# Next\n"
    assert [(each.qualified, each.first_line, each.last_line) for each in parse("a.md", text)] == [
        ("Top", 4, 11),
        ("Top.Use", 10, 11),
        ("Next", 12, 12),
    ]


def test_broken_binary_and_unknown_files_are_no_error():
    assert [each.name for each in parse("a.py", b"def good(): pass\n\xff\ndef (((\n")] == ["good"]
    assert parse("a.py", b"def f(): pass\0") == parse("a.rb", b"def f; end") == parse("a.go", b"") == ()
