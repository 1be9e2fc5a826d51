"""Landing exactly the tree that a review showed."""

from dataclasses import replace

from ...store.styled_text import Tone, line
from ...store.text import count
from ..asking import Asker, Question, Topic
from ..context import Context
from ..land.land import land
from ..land.result import Landing
from .reading import WorkReview


class _AfterReview:
    """Asks the landing's question without the diff, which the user has just read, and with any unsent comments."""

    def __init__(self, inner: Asker, review: WorkReview) -> None:
        self._inner, self._unsent = inner, len(review.comments)
        self.preset, self.show, self.note = inner.preset, inner.show, inner.note
        self.progress, self.step_aside = inner.progress, inner.step_aside

    def ask(self, question: Question) -> str:
        if question.topic in (Topic.LAND, Topic.UNCOMMITTED):
            unsent = [line((f"Landing drops {count(self._unsent, 'unsent comment')}.", Tone.WARN))]
            question = replace(question, lines=[*question.lines, *(unsent if self._unsent else [])], more=())
        return self._inner.ask(question)


def land_reviewed(context: Context, asker: Asker, review: WorkReview) -> Landing:
    """Land the task, and refuse if its work is no longer the reviewed tree."""
    return land(context, _AfterReview(asker, review), review.task.id, tree=review.work.tree)
