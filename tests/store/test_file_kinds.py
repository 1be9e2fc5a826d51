import pytest

from aitboard.store.file_kinds import FileKind, is_changelog, kind_of, subject_of

KINDS = {
    FileKind.CODE: """src/newsletter.py src/changes.py web/NewsFeed.tsx lib/history.go readme_parser.rb latest.py
        contest/entry.py spec/openapi.yaml api_spec.py web/ABTest.tsx requirements-dev.txt requirements/dev.txt
        CMakeLists.txt lock.py src/file-lock.ts distance/km.py license.go Makefile bin/news attests/a.py""",
    FileKind.TEST: """tests/a.py test_a.py a_test.go a.test.tsx a.spec.ts spec/models/a_spec.rb spec/helper.rb
        src/test/java/A.java CartTest.java Shop.Tests/A.cs conftest.py web/__tests__/a.js testdata/go.sum
        tests/fixtures/a.md tests/expected.txt cli.bats src/tests.rs""",
    FileKind.DOCUMENT: "README README.md docs/a.rst CHANGELOG NEWS notes.txt tests/README.md spec/a.md a.md.j2 A.MD",
    FileKind.GENERATED: "dist/a.js a.min.js api/a.pb.go a_pb2.py vendor/a/a.go src/__generated__/a.ts a.g.dart",
    FileKind.LOCK_FILE: "uv.lock Cargo.lock web/package-lock.json pnpm-lock.yaml go.sum bun.lockb .terraform.lock.hcl",
}


@pytest.mark.parametrize("kind", FileKind)
def test_a_path_has_one_kind(kind):
    assert [path for path in KINDS[kind].split() if kind_of(path) is not kind] == []


def test_only_a_document_is_a_changelog():
    assert all(map(is_changelog, ["CHANGELOG.md", "docs/changes.rst", "NEWS", "RELEASE_NOTES.txt", "ChangeLog"]))
    assert not any(map(is_changelog, ["changelog.py", "newsletter.md", "History.tsx", "bin/changes"]))


def test_a_file_and_its_tests_share_a_subject():
    paths = "Cart.java CartTest.java tests/test_cart.py cart_test.go cart.spec.ts cart_spec.rb"
    assert set(map(subject_of, paths.split())) == {"cart"}
