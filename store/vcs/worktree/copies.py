"""Copying ignored files from one checkout to another, so that nothing in the copy leads back to the original."""

import contextlib
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterable
from pathlib import Path

from ...files import write_bytes

# Tools keep results of the old code in these folders of node_modules, and such a result could hide a failure.
NODE_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})
_POINTERS = ("*.pth", "*.egg-link", "_*editable*.py", "*.dist-info/direct_url.json")
EDITABLE_POINTERS = tuple(f"lib/*/*-packages/{name}" for name in _POINTERS)
_NAMING_THEIR_CHECKOUT = (*EDITABLE_POINTERS, "bin/*", ".bin/*", ".modules.yaml", ".pnpm-workspace-state*.json")
_LARGEST_SCRIPT = 1_000_000


class Copier:
    """Makes entries of the checkout `target` equal to those of `source`, and copies only the files that differ.

    A stamp stands for one original and its copy, as both were just after the copying. Any write to either one
    changes it. So with the `stamps` of the last time, an unchanged file costs no more than two calls of `stat`.
    """

    def __init__(self, source: Path, target: Path, stamps: Collection[int] = frozenset()) -> None:
        self._source, self._target, self._earlier = source, target, stamps
        self.stamps: set[int] = set()

    def copy(self, path: str) -> None:
        source, target = self._source / path, self._target / path
        # The checkout may have a link where the source has a folder, and nothing is written through one.
        if target.parent.resolve().is_relative_to(self._target):
            target.parent.mkdir(parents=True, exist_ok=True)
            self._entry(str(source), str(target), _status(str(target)), ((str(source.resolve()), str(target)),))

    def _entry(self, source: str, target: str, had: os.stat_result | None, roots: tuple[tuple[str, str], ...]) -> None:
        """`roots` are the real folders that are being copied, each with the place of its copy."""
        status = os.lstat(source)
        if stat.S_ISREG(status.st_mode):
            if had is None or (stamp := _stamp(status, had)) not in self._earlier:
                if had:
                    delete(target)
                _copy_file(source, target, status)
                stamp = _stamp(status, os.lstat(target))
            self.stamps.add(stamp)
        elif stat.S_ISDIR(status.st_mode):
            if had is None or not stat.S_ISDIR(had.st_mode):
                delete(target)
                os.mkdir(target, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
            elif had.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                os.chmod(target, had.st_mode | stat.S_IRWXU)
            wanted, present = set(os.listdir(source)), set(os.listdir(target))
            wanted -= NODE_CACHES if target.endswith("/node_modules") else frozenset[str]()
            for name in present - wanted:
                delete(f"{target}/{name}")
            for name in wanted:
                original, copy = f"{source}/{name}", f"{target}/{name}"
                try:
                    self._entry(original, copy, os.lstat(copy) if name in present else None, roots)
                except (FileNotFoundError, PermissionError):
                    if os.access(original, os.R_OK):
                        raise
                    delete(copy)  # The user cannot read it either, or has just removed it.
        elif stat.S_ISLNK(status.st_mode):
            self._link(source, target, had, roots)
        else:
            delete(target)

    def _link(self, source: str, target: str, had: os.stat_result | None, roots: tuple[tuple[str, str], ...]) -> None:
        """A link stays one if it can lead to the same place in the copy. Otherwise what it leads to is copied."""
        real = os.path.realpath(source)
        places = (*reversed(roots), (str(self._source), str(self._target)))
        inside = next((new + real[len(old) :] for old, new in places if f"{real}/".startswith(f"{old}/")), None)
        if inside and target != roots[0][1]:
            text = os.path.relpath(inside, os.path.dirname(target))
        elif re.search(r"/bin/(python|pypy|𝜋thon)[^/]*$", target):
            text = _interpreter(source)
        elif os.path.exists(real) and not self._source.is_relative_to(real):
            return self._entry(real, target, had, (*roots, (real, target)))
        else:
            return delete(target)
        if not (had and stat.S_ISLNK(had.st_mode) and os.readlink(target) == text):
            delete(target)
            os.symlink(text, target)
        return None


def _interpreter(link: str) -> str:
    """Python finds its library through an environment's link to it, so that link must stay one."""
    text = os.readlink(link)
    return os.path.realpath(link) if "/" in text and not os.path.isabs(text) else text


def _status(path: str) -> os.stat_result | None:
    return os.lstat(path) if os.path.lexists(path) else None


def _stamp(original: os.stat_result, copy: os.stat_result) -> int:
    old = original.st_ino, original.st_size, original.st_mtime_ns, original.st_ctime_ns
    return hash((*old, copy.st_ino, copy.st_size, copy.st_mtime_ns, copy.st_ctime_ns))


def _copy_file(source: str, target: str, status: os.stat_result) -> None:
    with open(source, "rb", buffering=0) as old, open(target, "xb", buffering=0) as new:
        try:
            # On a disk that has reflinks, this call shares the blocks until either file is written.
            while os.copy_file_range(old.fileno(), new.fileno(), 1 << 30):
                pass
        except (AttributeError, OSError):  # macOS lacks the call, and Linux refuses it between two disks.
            shutil.copyfileobj(old, new)
        os.fchmod(new.fileno(), stat.S_IMODE(status.st_mode))
        os.utime(new.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns))


def delete(path: Path | str) -> None:
    """Delete whatever is there, read-only folders too. A link is not followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        os.chmod(path, stat.S_IRWXU)
        for name in os.listdir(path):
            delete(os.path.join(path, name))
        os.rmdir(path)


def relocate(folder: Path, moves: dict[Path, Path], patterns: Iterable[str] = _NAMING_THEIR_CHECKOUT) -> None:
    """Replace the old paths of `moves` in the scripts and editable installs of a folder of dependencies."""
    places = {os.fsencode(old): os.fsencode(new) for old, new in moves.items()}
    # One checkout may lie inside another, so the longest path that fits is the one that is meant.
    olds = b"|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    named = re.compile(rb"(?<![\w.-])(?:%s)(?=[/\r\n'\":]|$)" % olds)
    for file in (file for pattern in patterns for file in folder.glob(pattern)):
        if file.is_file() and not file.is_symlink() and file.stat().st_size < _LARGEST_SCRIPT:
            data = file.read_bytes()
            if b"\0" not in data and (moved := named.sub(lambda found: places[found[0]], data)) != data:
                write_bytes(file, moved)


def replace_built_copies(checkout: Path, environments: Iterable[str]) -> None:
    """Where `pip install .` put a copy of the project's old code in these environments, link to the checkout's."""
    itself = b'"%s"' % os.fsencode(checkout.as_uri())
    for receipt in (file for path in environments for file in (checkout / path).glob(EDITABLE_POINTERS[-1])):
        if itself in receipt.read_bytes() and receipt.resolve().is_relative_to(checkout):
            rows = receipt.with_name("RECORD").read_text(errors="replace").splitlines()
            for name in {re.split("[/,]", row)[0] for row in rows} - {"", ".."}:
                if source := next(filter(Path.exists, (checkout / "src" / name, checkout / name)), None):
                    delete(receipt.parent.parent / name)
                    (receipt.parent.parent / name).symlink_to(source)
