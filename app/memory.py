"""Keeping the board small: its threads share one heap, and closed screens give their memory back."""

import gc

from textual._styles_cache import StylesCache
from textual.app import App

_SCREENS_BETWEEN_COLLECTIONS = 8
_MOST_HEAPS = -8  # M_ARENA_MAX in <malloc.h>.


class Heap:
    """glibc gives each thread a heap of its own, and keeps what is freed. Other C libraries need none of this."""

    def __init__(self) -> None:
        """Have the threads that start from now on share one heap."""
        import ctypes

        library = ctypes.CDLL(None)
        self._trim = getattr(library, "malloc_trim", None)
        if self._trim:
            library.mallopt(_MOST_HEAPS, 1)

    def give_back(self) -> None:
        if self._trim:
            self._trim(0)


class ScreenSweeper:
    """Drops the two references through which Textual keeps a closed screen's drawn lines, about 1 MB a screen."""

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._closed = 0

    def screen_closed(self) -> None:
        self._closed += 1
        if self._closed % _SCREENS_BETWEEN_COLLECTIONS == 0:
            self._app.call_after_refresh(self._sweep)

    def _sweep(self) -> None:
        # This cache is keyed by each widget's store of drawn lines.
        StylesCache.get_inner_outer.cache_clear()
        # Every text area watches the app's theme, and is dropped from this list only when the theme changes.
        for watchers in getattr(self._app, "__watchers", {}).values():
            watchers[:] = [(node, callback) for node, callback in watchers if node.is_attached]
        # A screen is full of cycles, and old enough that the collector would seldom look at it.
        gc.collect()
