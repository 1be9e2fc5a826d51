from support.boards import open_board
from support.landings import work_on
from support.shops import AUTH, CART, Shop


async def test_the_report_shows_a_landed_diff_and_one_key_reverts_it(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    shop.task(2)
    shop.save()
    for id, path in ((1, AUTH), (2, CART)):
        work_on(shop, id, {path: f"work of [t{id}]\n"})
        shop.cli("done", id, "--summary", f"Summary {id}.")
        shop.cli("land", id, "--yes")
    async with open_board(shop, (80, 24)) as board:
        await board.press(":report")
        await board.shows("2 landed (+2 -4)", "Summary 1.", "r revert")
        await board.press("end", "enter")
        await board.shows("Retry (t1)")
        await board.press("end")
        await board.shows("+work of [t1]")
        await board.press("escape", "r")
        await board.shows("Reverting t1 task", "It is not tested")
        await board.press(*"Slow", "enter")
        await board.shows("t1 is reverted", "1 landed")
        await board.press("escape", ":report")
        await board.shows("Nothing has landed")
        await board.press("escape")
        await board.until(lambda: board.layout() == {"Ready": ["1"], "Landed": ["2"]})
        board.lanes.select("2")
        await board.shows("+1 -1", "space report")
        await board.press("space")
        await board.shows("Summary 2.")
    assert shop.read(AUTH) == "one\ntwo\nthree\n" and "revert_reason: Slow" in shop.read("aitasks/t1_task.md")


async def test_a_task_in_the_report_is_checked_though_it_is_far_from_the_boards_selection(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    for id in (7, 8):
        shop.task(id)
        shop.claim(id=id)
        shop.plan(id, "Do it.", edits=[AUTH])
        shop.cli("plan", "submit", id)
    async with open_board(shop) as board:
        await board.press(":report")
        await board.shows("Needs you 2")
        await board.press("down")
        await board.shows("─ t8 task", "t7 in lib/auth.py")
