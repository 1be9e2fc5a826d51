import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aitboard.checks.prose.co_changes import CoChanges
from aitboard.checks.prose.paths import FileIndex, named_files, names_paths
from aitboard.checks.prose.plan import read_plan

DECOMPOSED = unicodedata.normalize("NFD", "docs/résumé.md")
INDEX = FileIndex(
    [
        *("Makefile", "README.md", "install", ".gitignore", "main.go", "bin/test", "bin/run", "lib/Node.js"),
        *("src/a.py", "src/b.py", "src/__init__.py", "src/my_mod.py", "src/deep/c.py", "src/x.weird", "src/c++/v.cc"),
        *("web/util.ts", "api/util.ts", "web/app/[id]/page.tsx", "web/app/(shop)/cart.tsx", "web/+page.svelte"),
        *("docs/My Notes.md", "docs/café.md", DECOMPOSED, "docs/说明.md", "aitasks/t1_x.md", "aiplans/p1_x.md"),
        *("docker/Dockerfile", ".github/workflows/ci.yml", "web/@types/env.d.ts"),
    ]
)


def paths(text: str) -> list[str]:
    return [file.path for file in named_files(text, INDEX)]


@pytest.mark.parametrize(
    "typed",
    [
        *("src/a.py", "./src/a.py", "`src/a.py`", "**src/a.py**", "*src/a.py*", "_src/a.py_", "(src/a.py),"),
        *("src/a.py.", "src/a.py?", "src/a.py:12", "src/a.py:12-30", "src/a.py#L3", "src/a.py::test_it", "a.py"),
        *("[the parser](src/a.py)", "[a.py](../src/a.py#L3)", "[src/a.py](https://example.com/x)", "<src/a.py>"),
        *("src\\a.py", ".\\src\\a.py", "/home/me/project/src/a.py", "C:\\work\\project\\src\\a.py", "/src/a.py"),
        *("$ROOT/src/a.py", "${ROOT}/src/a.py", "@src/a.py", '"src/a.py"', "src/a.py's", "--file=src/a.py"),
        *("b/src/a.py", "修改src/a.py中的函数", "src/a.py를", "|src/a.py|", "src/a.py—then", "~~src/a.py~~"),
        *("aiwork/t3_fix/src/a.py", "file:///home/me/project/src/a.py", "**src/a.py:**", "**`src/a.py`**."),
    ],
)
def test_a_path_is_found_however_it_is_dressed(typed: str):
    expected = [] if typed.startswith("aiwork") else ["src/a.py"]
    assert paths(f"Look: {typed} and more") == expected


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("the Makefile,", "Makefile"),
        ("the Dockerfile", "docker/Dockerfile"),
        ("the README", "README.md"),
        ("`install`", "install"),
        ("./install", "install"),
        ("bin/test", "bin/test"),
        (".gitignore", ".gitignore"),
        (".github/workflows/ci.yml", ".github/workflows/ci.yml"),
        ("x.weird", "src/x.weird"),
        ("deep/c.py", "src/deep/c.py"),
        ("__init__.py", "src/__init__.py"),
        ("src/my\\_mod.py", "src/my_mod.py"),
        ("src/c++/v.cc", "src/c++/v.cc"),
        ("web/app/[id]/page.tsx", "web/app/[id]/page.tsx"),
        ("(web/app/(shop)/cart.tsx)", "web/app/(shop)/cart.tsx"),
        ("web/+page.svelte", "web/+page.svelte"),
        ("web/@types/env.d.ts", "web/@types/env.d.ts"),
        ("`docs/My Notes.md`", "docs/My Notes.md"),
        ("`My Notes.md:3`", "docs/My Notes.md"),
        ("[notes](docs/My%20Notes.md)", "docs/My Notes.md"),
        ("docs/说明.md", "docs/说明.md"),
        ("修改docs/说明.md的内容", "docs/说明.md"),
        (unicodedata.normalize("NFD", "docs/café.md"), "docs/café.md"),
        ("docs/résumé.md", DECOMPOSED),
    ],
)
def test_any_name_is_found_and_spelled_as_the_repository_spells_it(typed: str, path: str):
    assert [(file.path, file.exists) for file in named_files(f"Edit {typed} now", INDEX)] == [(path, True)]


@pytest.mark.parametrize(
    "text",
    [
        "install it, then test and run it",
        "Written for Node.js, e.g. version 20.1, i.e. and/or TCP/IP",
        "https://example.com/src/a.py and www.example.com/main.go",
        "self.size and os.path.join",
        "util.ts",
        "src/ and src/deep",
        "aitasks/t1_x.md, t1_x.md, aiplans/p2_new.md, .aitask-gates/1/log.txt",
        "/home/me/project/aitasks/t1_x.md",
        "~/.config/README.md and /etc/Makefile",
        "gone/away.py and missing.py",
        "all *.py files",
        "src/<name>.py and src/$name_{x}.py",
    ],
)
def test_words_addresses_folders_and_guesses_are_not_files(text: str):
    assert paths(text) == []


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("It goes in src/fresh.py", "src/fresh.py"),
        ("It goes in deep/fresh.zig", "src/deep/fresh.zig"),
        ("It goes in `docs/New Page.md`", "docs/New Page.md"),
        ("Create setup.cfg", "setup.cfg"),
        ("Create plugins/slack/notify.py", "plugins/slack/notify.py"),
        ("`src/cache/lru.py` (new)", "src/cache/lru.py"),
    ],
)
def test_a_new_file_needs_a_real_folder_or_a_word_that_creates_it(text: str, path: str):
    assert [(file.path, file.exists) for file in named_files(text, INDEX)] == [(path, False)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("src/{a,b}.py", {"src/a.py", "src/b.py"}),
        ("src/{a, b}.py", {"src/a.py", "src/b.py"}),
        ("{web,api}/util.ts", {"web/util.ts", "api/util.ts"}),
        ("src/?.py", {"src/a.py", "src/b.py"}),
        ("`src/*.py`", {"src/a.py", "src/b.py", "src/__init__.py", "src/my_mod.py"}),
        ("src/**/c.py", {"src/deep/c.py"}),
        ("src/deep/**", {"src/deep/c.py"}),
        ("my_*.py", {"src/my_mod.py"}),
        ("a.py/b.py", {"src/a.py", "src/b.py"}),
        ("src/a.py,src/b.py", {"src/a.py", "src/b.py"}),
        ("`bin/run src/a.py`", {"bin/run", "src/a.py"}),
    ],
)
def test_one_word_may_name_several_files(typed: str, expected: set[str]):
    assert set(paths(typed)) == expected


def test_each_file_comes_once_with_the_line_that_first_names_it():
    files = named_files("Intro\r\n\r\n  see a.py  \r\nmain.go and src/a.py\r\n", INDEX)
    assert [(f.path, f.line_number, f.line) for f in files] == [
        ("src/a.py", 3, "see a.py"),
        ("main.go", 4, "main.go and src/a.py"),
    ]


def test_a_long_line_is_cut_around_the_path():
    (file,) = named_files("word " * 500 + "src/a.py" + " word" * 500, INDEX)
    assert "src/a.py" in file.line
    assert len(file.line) <= 240


@pytest.mark.parametrize("text", ["Fix gone/away.py", "see missing.rs:3", "`a/b/c.tsx`", "the Makefile", "old/x.weird"])
def test_a_path_is_recognised_without_a_repository(text: str):
    assert names_paths(text)


@pytest.mark.parametrize("text", ["", "Use Node.js, e.g. 20.1, and/or Deno.", "https://a.com/b.py", "aitasks/t1_x.md"])
def test_words_and_the_boards_own_files_are_no_paths(text: str):
    assert not names_paths(text)


_PIECES = ["src/a.py", "a.py", "src/", "Update ", "not ", "\n", "\r\n", "- ", "# ", "```", "---", "§", "\0", "é", "中"]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*_PIECES, *"`*?{},()[]|./\\: "]) | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_gives_distinct_files_on_real_lines(text: str):
    for files in (named_files(text, INDEX), read_plan(text, INDEX, CoChanges([])).files):
        assert len({file.path for file in files}) == len(files)
        for file in files:
            assert file.exists == (file.path in INDEX.files)
            assert file.line.strip("…") in text.split("\n")[file.line_number - 1]
            assert 0 <= file.likelihood <= 1
