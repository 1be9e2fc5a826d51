from contextlib import nullcontext

from aitboard.store.styled_text import Tone


class Scripted:
    """Gives these answers in turn, and fails on a question that has none. A function is called for its answer."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions, self.shown, self.notes = [], [], []

    def ask(self, question):
        self.questions.append(question)
        assert self.answers, f"nobody expected the question {question.title!r}"
        answer = self.answers.pop(0)
        answer = answer(question) if callable(answer) else answer
        assert answer in [choice.id for choice in question.choices]
        return answer

    def preset(self, question):
        return None

    def show(self, title, lines):
        self.shown.append("\n".join([title, *(line.text for line in lines)]))

    def note(self, text, tone=Tone.PLAIN):
        self.notes.append(text)

    def progress(self, text):
        pass

    def step_aside(self):
        return nullcontext()

    @property
    def topics(self):
        return [question.topic for question in self.questions]

    @property
    def told(self):
        return "\n".join([*self.shown, *self.notes])


def after(action, answer):
    """An answer that comes only once `action` has happened behind the open question."""

    def answering(question):
        action()
        return answer

    return answering


def text_of(question):
    return "\n".join(line.text for line in (*question.lines, *question.more))
