from aitboard.store.vcs.merging.saved_work import saved_works
from aitboard.workflow.finish.abort import abort
from support.boards import open_board
from support.fixtures import brisk, shop  # noqa: F401
from support.landings import sparse_file, work_on


async def test_the_board_says_how_much_is_kept_and_clears_it(shop):  # noqa: F811
    shop.commit("Ignore", {".gitignore": "weights\n"})
    sparse_file(work_on(shop).root / "weights", 40)
    shop.do(abort, "discard")
    async with open_board(shop, (80, 24)) as board:
        await board.press(":clear_saved")
        await board.shows("Keep it all", "Delete every copy", "40 MB")
        await board.press("2")
        await board.shows("Deleted 1 saved copy")
    assert saved_works(shop.project) == []
