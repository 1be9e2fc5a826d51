from hypothesis import given
from hypothesis import strategies as st

from aitboard.widgets.panels import share_rows


def test_rows_that_one_panel_does_not_need_go_to_the_next():
    assert share_rows(40, needs=[30, 30, 8], firsts=[13, 5, 5], order=[2, 0, 1]) == [27, 5, 8]


@given(st.integers(15, 80), st.lists(st.integers(3, 200), min_size=3, max_size=3), st.permutations(range(3)))
def test_the_shares_fit_and_leave_no_row_unused_that_a_panel_needs(rows, needs, order):
    shares = share_rows(rows, needs, [5, 5, 5], order)
    assert sum(shares) == min(rows, sum(needs))
    assert all(min(5, need) <= share <= need for share, need in zip(shares, needs, strict=True))
