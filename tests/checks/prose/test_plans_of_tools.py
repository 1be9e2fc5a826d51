"""Plans as spec-kit and Kiro write them, and as web frameworks name files, each against a twin in flight."""

import pytest

from support.flights import admit, flying, lay_out, planned


def conflicts(repo, plan):
    lay_out(repo)
    planned(repo, 1, prose=plan)
    flying(repo, 2, prose=plan)
    return {overlap.path for overlap in admit(repo).overlaps if overlap.conflict}


@pytest.mark.parametrize(
    "step",
    [
        "- [ ] T010 [P] Contract test for POST /users in checks/contract/test_users.py",
        "T010 Contract test for POST /users in `checks/contract/test_users.py`",
        "- [ ] 1.1 Contract test for POST /users in checks/contract/test_users.py",
    ],
)
def test_a_step_without_a_verb_plans_a_file_in_a_new_folder(repo, step):
    assert conflicts(repo, f"{step}\n\nUpdate lib/auth.py.") == {"lib/auth.py", "checks/contract/test_users.py"}


@pytest.mark.parametrize(
    "path", ["app/api/auth/[...nextauth]/route.ts", "lib/[...slug].ts", "app/[[...all]]/page.tsx", "app/(..)photo/a.ts"]
)
def test_a_new_route_may_have_dots_in_its_name(repo, path):
    assert conflicts(repo, f"Create {path}.") == {path}


def test_a_route_in_a_file_tree_keeps_its_folder(repo):
    assert conflicts(repo, "New files:\n```\nlib/\n  [...all]/\n    route.ts\n```") == {"lib/[...all]/route.ts"}


@pytest.mark.parametrize("path", ["lib/.../new.py", "lib/../../new.py"])
def test_other_dots_name_no_file(repo, path):
    assert conflicts(repo, f"Create {path}.") == set()


@pytest.mark.parametrize(
    "label",
    [
        *("\n  _Leverage: lib/auth.py_", " _Leverage: lib/auth.py_", "\n  *Leverage: lib/auth.py*"),
        *("\n  - _Requirements: 1.1_ _Leverage: lib/auth.py_", "\n  - _Leverage:_\n    - lib/auth.py"),
        "\n  - _Leverage: the v1.2 API; update_user in lib/auth.py_",
    ],
)
def test_a_file_to_leverage_is_only_read(repo, label):
    assert conflicts(repo, f"- [ ] 1. Create the service in lib/tax.py{label}") == {"lib/tax.py"}
