from textual import events

from aitboard.app.screens.dialogs import TextDialog
from support.boards import open_board


async def test_a_message_keeps_pasted_and_typed_lines_in_order(repo):
    answers = []
    async with open_board(repo) as board:
        await board.app.push_screen(TextDialog("A message", "Say it."), answers.append)
        keys = [events.Key("ctrl+j", None), events.Key("x", "x"), events.Key("enter", "\r")]
        for event in (events.Key("a", "a"), events.Paste("one\rtwo\r\n\n  three"), *keys):
            board.app.post_message(event)
        await board.until(lambda: answers)
    assert answers == ["aone\ntwo\n\n  three\nx"]
