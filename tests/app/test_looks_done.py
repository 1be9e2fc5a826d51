from support.boards import open_board
from support.stores import EXPORT_FIX, open_shop, write_task


async def test_a_card_names_the_commit_one_key_shows_it_and_another_closes_the_task(repo):
    async with open_board(open_shop(repo), (140, 40)) as board:
        await board.shows("Likely files, a guess", "shop/export.py")
        await board.press("c")
        await board.shows("Nothing makes t1 look done")
        fix = repo.commit("Fix export for empty carts", EXPORT_FIX)
        await board.shows(f"looks done by {fix[:7]}", "close as done")
        await board.press("d")
        await board.shows("+    if cart.is_empty():")
        await board.press("c")
        await board.shows("t1 was closed as done")
        assert f"Done by {fix[:10]}" in repo.read("aitasks/archived/t1_task.md")
        await board.press("u")
        await board.shows(f"looks done by {fix[:7]}")


async def test_triage_lists_done_tasks_and_duplicates_until_they_are_decided(repo):
    write_task(open_shop(repo), 4, "Invoices should round their VAT")
    fix = repo.commit("Fix export for empty carts", EXPORT_FIX)
    async with open_board(repo, (140, 40)) as board:
        await board.press("T")
        await board.shows(f"Looks done by {fix[:7]}", "may repeat t4", "may repeat t3")
        await board.press("c")
        await board.shows("t1 was closed as done", "May repeat another task")
        await board.press("y")
        await board.shows("No waiting task is known to be stale")
