"""What kind of file a path is. The rules read whole folder names, names and extensions, and never a part of a word."""

import re
from enum import StrEnum
from functools import lru_cache


class FileKind(StrEnum):
    CODE = "code"  # Settings, data and anything else that is of no other kind count as code.
    TEST = "test"  # A test, its helpers, or the data that it reads.
    DOCUMENT = "document"
    GENERATED = "generated"  # A tool wrote it, or it is a copy of another project's code.
    LOCK_FILE = "lock file"


_LOCK_FILE = re.compile(
    r".+\.(?:lock|lockb|lockfile)|.+[.-]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go(?:\.work)?\.sum"
    r"|Package\.resolved|pylock(?:\.\w+)?\.toml"
)
_GENERATED_FOLDER = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|dist|_*generated_*)/")
_GENERATED_NAME = re.compile(
    r".+(?:\.min\.(?:js|css)|\.(?:js|css|ts)\.map|\.pb(?:\.\w+)+|_pb2(?:_grpc)?\.pyi?|[._]generated\.\w+|[._]gen\.go"
    r"|\.gen\.\w+|\.(?:g|freezed)\.dart|\.[Dd]esigner\.cs)"
)
_TEST_DATA_FOLDER = re.compile(r"(?:^|/)(?:_*fixtures?_*|test[_-]?data|__snapshots__|__mocks__|golden)/")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:_*[Tt]ests?_*|e2e|cypress|[\w.-]+[._-][Tt]ests|[\w.]+[a-z]Tests|androidTest)/")
# The group that matches is the name of what is tested. "Spec" marks a test only in the languages that use it so.
_TEST_NAME = re.compile(
    r"test[_-](.+)\.\w+|(.+)[._-]tests?(?:\.\w+)+|(.+)\.(?:spec|e2e|cy)\.[cm]?[jt]sx?|(.+)_spec\.(?:rb|lua|cr|js|sh)"
    r"|(.*[a-z\d])(?:Tests?|IT)\.(?:java|kt|cs|php|swift|scala|groovy|cpp|m)|(.+)Spec\.(?:scala|groovy|kt|hs|swift)"
    r"|(.+)\.(?:bats|feature|snap)|(?:conftest|tests)\.(?:py|rs)"
)
_RUBY_SPEC = re.compile(r"(?:^|/)spec/.*\.rb$")
_MARKUP = r"(?:md|mdx|markdown|rst|adoc|asciidoc|org|textile)"
_MARKUP_NAME = re.compile(rf".+\.{_MARKUP}(?:\.(?:j2|jinja2?|tmpl|template|in))?", re.I)
_CHANGELOG = r"change[_-]?log|changes|history|news|release[_ -]?notes"
_CHANGELOG_NAME = re.compile(
    rf"(?i:(?:{_CHANGELOG})(?:[._-][\w.-]+)?\.(?:{_MARKUP}|txt))|{_CHANGELOG.upper()}|ChangeLog"
)
_PLAIN_DOCUMENT = re.compile(r"README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTING|TODO|.+\.txt")
_TEXT_FOR_PROGRAMS = re.compile(r"(?:^|/)(?:(?:[\w-]*requirements|constraints)[\w./-]*|CMakeLists|robots)\.txt$")


@lru_cache(maxsize=100_000)
def kind_of(path: str) -> FileKind:
    name = path.rpartition("/")[2]
    if _TEST_DATA_FOLDER.search(path):
        return FileKind.TEST
    if _LOCK_FILE.fullmatch(name):
        return FileKind.LOCK_FILE
    if _GENERATED_FOLDER.search(path) or _GENERATED_NAME.fullmatch(name):
        return FileKind.GENERATED
    if _MARKUP_NAME.fullmatch(name) or is_changelog(path):
        return FileKind.DOCUMENT
    if _TEST_FOLDER.search(path) or _TEST_NAME.fullmatch(name) or _RUBY_SPEC.search(path):
        return FileKind.TEST
    if _PLAIN_DOCUMENT.fullmatch(name) and not _TEXT_FOR_PROGRAMS.search(path):
        return FileKind.DOCUMENT
    return FileKind.CODE


def is_test(path: str) -> bool:
    return kind_of(path) is FileKind.TEST


def is_document(path: str) -> bool:
    return kind_of(path) is FileKind.DOCUMENT


def is_changelog(path: str) -> bool:
    """Say whether this is a document to which most changes add a line."""
    return bool(_CHANGELOG_NAME.fullmatch(path.rpartition("/")[2].replace("ChangeLog", "CHANGELOG")))


def subject_of(path: str) -> str:
    """Return the name that a file shares with its tests: `cart` for `Cart.java`, `test_cart.py` and `cart.spec.ts`."""
    name = path.rpartition("/")[2]
    test = _TEST_NAME.fullmatch(name)
    return (test[test.lastindex] if test and test.lastindex else name.rpartition(".")[0] or name).lower()
