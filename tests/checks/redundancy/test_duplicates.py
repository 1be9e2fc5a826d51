import pytest

from aitboard.checks.redundancy.gather import check_redundancy
from support.stores import open_shop, write_task


@pytest.fixture
def shop(repo):
    return open_shop(repo)


def duplicates(repo):
    found = check_redundancy(repo.context().code, repo.snapshot())
    return {id: [twin.task for twin in each.duplicates] for id, each in found.items() if each.duplicates}


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("Add dark mode", "Support a dark mode", True),
        ("Checkout fails for guest accounts", "Guest account checkout crashes", True),
        ("Search ignores accents", "Product search ignores accents", True),
        ("Wishlist sharing fails on Safari", "Sharing a wishlist throws an error in Safari", True),
        ("搜索结果分页错误", "搜索结果分页错误问题", True),
        ("Port the coupon form to Rust", "Port the coupon form to Go", False),
        ("Migrate coupons, phase 1", "Migrate coupons, phase 2", False),
        ("Add gift cards", "Add tests for gift cards", False),
        ("Add gift cards", "Let a gift card expire after a year of no use", False),
        ("Work", "Work", False),
    ],
)
def test_tasks_that_ask_for_the_same_are_duplicates_of_each_other(shop, one, other, are_alike):
    write_task(shop, 4, one)
    assert duplicates(shop) == {}
    write_task(shop, 5, other)
    assert duplicates(shop) == ({"4": ["5"], "5": ["4"]} if are_alike else {})


@pytest.mark.parametrize(
    ("title", "fields"),
    [
        ("Something else entirely", {}),
        ("Empty cart export crashes", {"depends": "[1]"}),
        ("Empty cart export crashes", {"status": "Done"}),
        ("Empty cart export crashes", {"premise_baseline": f"{'0' * 40} @ 2026-01-01 10:00"}),
    ],
)
def test_a_pair_ends_when_one_is_reworded_linked_finished_or_kept(shop, title, fields):
    write_task(shop, 4, "Empty cart export crashes")
    assert duplicates(shop) == {"1": ["4"], "4": ["1"]}
    write_task(shop, 4, title, **fields)
    assert duplicates(shop) == {}


def test_making_a_duplicate_says_so_and_still_prints_only_the_path(shop):
    made = shop.run("create", "--name", "CSV export crashes on an empty cart")
    assert made.stdout.count("\n") == 1 and "t4 may repeat t1: Export fails for empty carts" in made.stderr
    assert {row["task"]: row["duplicates"] for row in shop.json("triage")} == {"1": ["4"], "2": [], "3": [], "4": ["1"]}
