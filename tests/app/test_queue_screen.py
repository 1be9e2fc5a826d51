from aitboard.store.state.queue_ledger import Ending, LedgerFile, QueueJob, RunTerms
from aitboard.store.state.runs import Phase
from support.boards import open_board
from support.queue_agent import QueueAgent
from support.queues import states
from support.shops import Shop
from support.waiting import wait_for


async def test_marked_cards_are_queued_and_the_page_says_why_each_waits(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    shop.task(2, depends="[1]")
    shop.save()
    async with open_board(shop, (80, 24)) as board:
        await board.press("z", "z", "plus")
        await board.shows("Queued t1 t2.")
        await board.press("Q")
        await board.shows("starts next", "waits for t1 to land", "no runner")
        await board.press("P")
        await board.shows("the queue is paused")
        await board.press("minus")
        await board.until(lambda: states(shop) == {"2": "dependency"})


async def test_a_runner_started_on_the_board_goes_on_when_the_board_quits(tmp_path, monkeypatch):
    for name, value in QueueAgent(tmp_path).env.items():
        monkeypatch.setenv(name, value)
    shop = Shop.open(tmp_path / "shop")
    try:
        async with open_board(shop) as board:
            await board.press("Q", "s")
            await board.shows("● wait for my approval", "There is no test_command")
            await board.press("3", "down", "down", "right", "down", "x", "enter")
            await board.shows("'x' is not a cost limit", "● lands")
            await board.press("backspace", "5", "enter")
            await board.shows("running with up to 3 agents")
        assert LedgerFile(shop.project).read().terms == RunTerms(False, True, 5, "main", "main")
        shop.cli("queue", "add", 1)
        wait_for(lambda: states(shop) == {"1": "plan_to_approve"})
    finally:
        shop.cli("queue", "stop")
    wait_for(lambda: not LedgerFile(shop.project).read().running)


async def test_a_card_is_queued_for_after_a_task_in_flight_and_says_so(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    shop.task(2)
    shop.save()
    shop.claim(id=2)
    async with open_board(shop) as board:
        await board.press(":enqueue_after")
        await board.shows("Queue t1 for after which task?")
        await board.press("1")
        await board.shows("queued for after t2")


async def test_work_that_the_queue_has_held_needs_the_user_with_its_reason(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    shop.claim(queued=True)
    shop.context().runs.change("1", phase=Phase.TO_REVIEW)
    LedgerFile(shop.project).add_job(QueueJob("1", claimed=True, ending=Ending.FLAKY, reason="it passed later"))
    async with open_board(shop) as board:
        await board.shows("flaky tests", "it passed later", "1 needs you")
