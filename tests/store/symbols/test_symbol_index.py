from aitboard.store.symbols import index
from aitboard.store.symbols.index import SymbolIndex

CART = "class Cart:\n    def total(self):\n        return 1\n\ndef ship(to):\n    pass\n\ndef bill():\n    pass\n"


def test_a_blob_is_parsed_once_whoever_asks(repo, monkeypatch):
    head = repo.commit(files={"cart.py": CART})
    first = SymbolIndex(repo.project).of_bytes("other.py", CART.encode())
    monkeypatch.delattr(index, "parse")
    assert SymbolIndex(repo.project).at([(head, "cart.py"), (head, "none.py")]) == {
        (head, "cart.py"): first,
        (head, "none.py"): (),
    }
    assert [each.name for each in first] == ["Cart", "total", "ship", "bill"]


def test_a_damaged_cache_is_made_again(repo):
    symbols = SymbolIndex(repo.project)
    expected = symbols.of_bytes("cart.py", CART.encode())
    (file,) = (repo.project.state / "cache").glob("symbols*")
    file.write_bytes(b"rubbish" * 1000)
    assert symbols.of_bytes("cart.py", CART.encode()) == expected
    assert file.read_bytes().startswith(b"SQLite")


def test_a_name_is_found_where_it_is_defined_and_not_where_it_is_used(repo):
    head = repo.commit(
        files={"cart.py": CART, "use.py": "ship(Cart().total())\n", "a.go": "package a\nfunc ship() {}\n"}
    )
    found = SymbolIndex(repo.project).defining(head, ["ship", "Cart.total", "Other.total"])
    assert {name: [path for path, _ in places] for name, places in found.items()} == {
        "ship": ["a.go", "cart.py"],
        "Cart.total": ["cart.py"],
        "Other.total": [],
    }


def test_a_change_names_what_it_removed_moved_and_gave_another_signature(repo):
    old = repo.commit(files={"cart.py": CART})
    new = repo.commit(files={"cart.py": "class Cart: ...\ndef ship(to, by): pass\n", "bill.py": "def bill(): pass\n"})
    changes = SymbolIndex(repo.project).name_changes(old, new)
    assert [(c.definition.qualified, c.removed, c.moved_to) for c in changes] == [
        ("Cart.total", True, None),
        ("bill", True, "bill.py"),
        ("ship", False, None),
    ]
