"""The keys as the user has mapped them, and as they are written on the screen."""

from collections.abc import Mapping
from itertools import combinations

from textual.keys import REPLACED_KEYS, Keys, format_key, key_to_character

from .declare import unbound
from .table import BY_ID, keys_side_by_side

_WRITTEN = {"enter": "enter", "escape": "esc", "pagedown": "pgdn", "pageup": "pgup", "tab": "tab", "space": "space"}


def _character(name: str) -> str | None:
    return name if len(name) == 1 else key_to_character(REPLACED_KEYS.get(name, name))


def _is_a_key(name: str) -> bool:
    *held, last = name.strip().split("+") if len(name.strip()) > 1 else [name.strip()]
    named = last in set(Keys) or _character(last) is not None
    return named and set(held) <= {"ctrl", "shift", "alt", "meta", "super", "hyper"}


class KeyNames:
    """This holds the keys as the user has mapped them, and the mistakes in that map."""

    def __init__(self, keymap: Mapping[str, str]) -> None:
        self.keymap = {id: keys for id, keys in keymap.items() if id in BY_ID and keys}
        self.mistakes = [f"maps {id}, which is not a key's id" for id in sorted(keymap.keys() - BY_ID.keys())]
        for id in list(self.keymap):
            if unknown := [name for name in self._keys(id) if name != unbound(id) and not _is_a_key(name)]:
                self.mistakes.append(f"maps {id} to {unknown[0]}, which is not the name of a key")
                del self.keymap[id]
        if self.keymap:
            self._settle_clashes()

    def _settle_clashes(self) -> None:
        """Name each key that is given to two things. Where the user mapped only one of them, the other loses it."""
        mapped = dict(self.keymap)

        def pressed(keys: str) -> set[str]:
            return {_character(name) or name for name in map(str.strip, keys.split(","))}

        found: list[str] = []
        for one, other in (pair for together in keys_side_by_side() for pair in combinations(together, 2)):
            ids = one.id or "", other.id or ""
            if mapped.keys() & ids and not pressed(one.key) & pressed(other.key):
                shared = pressed(mapped.get(ids[0], one.key)) & pressed(mapped.get(ids[1], other.key))
                found += (f"gives {name} to both {ids[0]} and {ids[1]}" for name in sorted(shared))
                for loser in ids - mapped.keys() if shared else ():
                    kept = [name for name in self._keys(loser) if not pressed(name) & shared]
                    self.keymap[loser] = ",".join(kept) or unbound(loser)
        self.mistakes += dict.fromkeys(found)

    def _keys(self, id: str) -> list[str]:
        return (self.keymap.get(id) or BY_ID[id].key).split(",")

    def written(self, id: str, most: int = 1) -> str:
        """Return the first keys of a binding as the screen writes them, or "" if it has none."""
        parts = (name.rpartition("+") for name in self._keys(id)[:most] if name != unbound(id))
        return " ".join(held + plus + (_WRITTEN.get(last) or format_key(last)) for held, plus, last in parts)

    def for_bar(self, id: str, label: str = "") -> tuple[str, str, str]:
        return self._keys(id)[0], self.written(id), label or BY_ID[id].description
