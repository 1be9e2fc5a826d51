"""The keys that the features declare, gathered into tables."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from textual.binding import Binding, BindingType

from ...widgets.keys import OPEN, SIDEWAYS, VERTICAL
from .common import BACK, DIALOG, HELP, LEAVE, NEXT_PART, PALETTE
from .declare import KeyAction, KeyGroup, ScreenKeys

_MACHINERY = {"declare", "names", "table"}


def _declarations() -> Iterator[KeyAction | ScreenKeys]:
    for module in iter_modules([str(Path(__file__).parent)]):
        if module.name not in _MACHINERY:
            yield from import_module(f"{__package__}.{module.name}").KEYS


DECLARED = tuple(_declarations())
ACTIONS = {each.id: each for each in DECLARED if isinstance(each, KeyAction)}
_SCREENS = sorted((each for each in DECLARED if isinstance(each, ScreenKeys)), key=lambda screen: screen.is_dialog)


def _actions_in(*groups: KeyGroup) -> tuple[Binding, ...]:
    return tuple(action.binding for group in groups for action in ACTIONS.values() if action.group is group)


def _groups() -> dict[str, tuple[Binding, ...]]:
    groups: dict[str, tuple[Binding, ...]] = {group.value: _actions_in(group) for group in KeyGroup}
    groups[KeyGroup.EVERYWHERE] = (*VERTICAL, *SIDEWAYS, OPEN, NEXT_PART, BACK, PALETTE, HELP, LEAVE)
    for screen in _SCREENS:
        groups[screen.title] = (*groups.get(screen.title, ()), *screen.keys)
    return groups


GROUPS = _groups()
BY_ID = {binding.id or "": binding for group in GROUPS.values() for binding in group}
BOARD, TASK, AGENT, PROJECT = (
    GROUPS[group] for group in (KeyGroup.BOARD, KeyGroup.TASK, KeyGroup.AGENT, KeyGroup.PROJECT)
)


def _keys_of(bindings: Iterable[Binding]) -> set[str]:
    return {name for binding in bindings for name in binding.key.split(",")}


def _on_screen(screen: ScreenKeys) -> list[Binding]:
    taken = _keys_of(screen.keys)
    common = (DIALOG[0],) if screen.is_dialog else (BACK, NEXT_PART)
    return [*screen.keys, *(each for each in (*common, *_actions_in(*screen.also)) if not _keys_of([each]) & taken)]


def screen_bindings(screen: ScreenKeys) -> list[BindingType]:
    """Return a screen's `BINDINGS`: its own keys, the keys that leave it, and the actions that work there too."""
    return [*_on_screen(screen)]


def keys_side_by_side() -> Iterator[list[Binding]]:
    """Yield, for each kind of screen, the bindings that are live together and so must not share a key."""
    on_a_page = (*VERTICAL, *SIDEWAYS, OPEN, PALETTE, HELP, LEAVE)
    for screen in _SCREENS:
        yield [*((*VERTICAL, OPEN, NEXT_PART, LEAVE) if screen.is_dialog else on_a_page), *_on_screen(screen)]
    yield [*on_a_page, BACK, NEXT_PART, *TASK, *AGENT, *PROJECT]
