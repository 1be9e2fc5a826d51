"""The table of keys as Textual's bindings, as the user has mapped them, and as they are written on the screen."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from textual.binding import Binding, BindingType
from textual.keys import REPLACED_KEYS, Keys, format_key, key_to_character

from .keys import BY_ID, DIALOGS, MOVING, OTHER_IDS, PAGES, SECTIONS, Key, Section

_WRITTEN = {"enter": "enter", "escape": "esc", "pagedown": "pgdn", "pageup": "pgup", "tab": "tab", "space": "space"}


def _unbound(id: str) -> str:
    """Return a key name that no terminal sends, since Textual can remap only a binding that has a key."""
    return f"unbound_{id}"


def _usual(key: Key) -> str:
    return key.keys or _unbound(key.id)


def action_of(key: Key) -> str:
    return f"act('{key.id}')" if key.runs else f"move('{key.id}')" if key in MOVING.keys else key.id


def bindings(*rows: str | Binding) -> list[BindingType]:
    """Return a screen's `BINDINGS`, from the ids of rows and any keys that cannot be mapped."""
    return [_binding(BY_ID[row]) if isinstance(row, str) else row for row in rows]


def _binding(key: Key) -> Binding:
    # With priority, a key acts before the next one is read, so keys typed ahead reach the box that it opens.
    return Binding(_usual(key), action_of(key), key.name, priority=not key.after_text, id=key.id)


def keys_of_page(section: Section) -> list[Key]:
    """Return a page's own rows, and those from elsewhere whose keys it leaves free."""
    taken = {name for key in section.keys for name in _usual(key).split(",")}
    others = (key for other in (*section.also, PAGES) for key in other.keys)
    return [*section.keys, *(key for key in others if taken.isdisjoint(key.keys.split(",")))]


def _side_by_side() -> Iterator[list[Key]]:
    """Yield, for each kind of screen, the rows that are live together and so must not share a key."""
    yield [*MOVING.keys, *DIALOGS.keys, BY_ID["next_part"], BY_ID["leave"]]
    for section in SECTIONS:
        if section not in (MOVING, PAGES, DIALOGS):
            yield [*MOVING.keys, *keys_of_page(section)]


def _character(name: str) -> str | None:
    return name if len(name) == 1 else key_to_character(REPLACED_KEYS.get(name, name))


def _is_a_key(name: str) -> bool:
    *held, last = name.split("+") if len(name) > 1 else [name]
    named = last in set(Keys) or _character(last) is not None
    return named and set(held) <= {"ctrl", "shift", "alt", "meta", "super", "hyper"}


def _pressed(keys: str) -> set[str]:
    return {_character(name) or name for name in keys.split(",")}


class KeyNames:
    """This holds the keys as the user has mapped them, and the mistakes in that map."""

    def __init__(self, keymap: Mapping[str, str]) -> None:
        self.keymap: dict[str, str] = {}
        self.mistakes: list[str] = []
        for given, keys in keymap.items():
            id, names = OTHER_IDS.get(given, given), [name.strip() for name in keys.split(",")]
            if id not in BY_ID:
                self.mistakes.append(f"maps {given}, which is not a key's id")
            elif unknown := [name for name in names if keys and not _is_a_key(name)]:
                self.mistakes.append(f"maps {given} to {unknown[0]}, which is not the name of a key")
            elif keys:
                # The other id of a row adds to its keys, so that mapping one does not take the other's away.
                kept = self._keys(id) if given != id or id in self.keymap else []
                self.keymap[id] = ",".join(dict.fromkeys([*names, *kept]))
        if self.keymap:
            self._settle_clashes()

    def _settle_clashes(self) -> None:
        """Name each key that is mapped to two things. A key that the user maps is taken from its usual row."""
        mapped = dict(self.keymap)
        for one, other in (pair for together in _side_by_side() for pair in combinations(together, 2)):
            ids = one.id, other.id
            if mapped.keys().isdisjoint(ids) or _pressed(_usual(one)) & _pressed(_usual(other)):
                continue
            shared = _pressed(mapped.get(one.id, _usual(one))) & _pressed(mapped.get(other.id, _usual(other)))
            for loser in ids - mapped.keys() if shared else ():
                kept = [name for name in self._keys(loser) if not _pressed(name) & shared]
                self.keymap[loser] = ",".join(kept) or _unbound(loser)
            if mapped.keys() >= set(ids):
                self.mistakes += (f"gives {name} to both {one.id} and {other.id}" for name in sorted(shared))
        self.mistakes = list(dict.fromkeys(self.mistakes))

    def _keys(self, id: str) -> list[str]:
        return [name for name in self.keymap.get(id, BY_ID[id].keys).split(",") if name not in ("", _unbound(id))]

    def keys(self, id: str, most: int = 1) -> str:
        """Return the first keys of a row as the screen writes them, or "" if it has none."""
        parts = (name.rpartition("+") for name in self._keys(id)[:most])
        return " ".join(held + plus + (_WRITTEN.get(last) or format_key(last)) for held, plus, last in parts)

    def written(self, id: str) -> str:
        """Return what to type for a row: its key, or else the palette's key and its name."""
        return self.keys(id) or f"{self.keys('command_palette')} {BY_ID[id].name}"

    def for_bar(self, id: str, label: str = "") -> tuple[str, str, str]:
        return next(iter(self._keys(id)), ""), self.keys(id), label or BY_ID[id].name
