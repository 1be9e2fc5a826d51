"""Printing, and asking a workflow's questions on the terminal."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

import click

from ...checks.wording import BLANK, Line, Tone, line
from ...store.processes import foreground_is_anothers
from ...store.text import visible
from ...workflow.asking import YES, Question, Topic, answer_unasked

_COLOURS = {Tone.ACCENT: "cyan", Tone.GOOD: "green", Tone.WARN: "yellow", Tone.BAD: "red"}


def _styled(text: str, tone: Tone) -> str:
    if tone is Tone.PLAIN or os.environ.get("NO_COLOR"):
        return visible(text)
    return click.style(
        visible(text), _COLOURS.get(tone), bold=tone is Tone.STRONG or None, dim=tone is Tone.MUTED or None
    )


def print_lines(lines: Iterable[Line], *, err: bool = False) -> None:
    text = "".join(" " * each.indent + "".join(_styled(*span) for span in each.spans) + "\n" for each in lines)
    click.echo(text, nl=False, err=err)


def say(text: str) -> None:
    click.echo(visible(text))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


class TerminalAsker:
    """Questions and notes go to standard error, which leaves standard output to the result."""

    def __init__(self, answers: Mapping[Topic, str | None] | None = None, *, trust: bool = False) -> None:
        self._answers = {Topic.TRUST: YES if trust else None, **(answers or {})}

    def preset(self, question: Question) -> str | None:
        answer = self._answers.get(question.topic)
        return answer if any(choice.id == answer for choice in question.choices) else None

    def ask(self, question: Question) -> str:
        answer = self.preset(question)
        if not answer and not is_attended():
            answer = answer_unasked(question, question.unattended, "there is no terminal")
        self.show(question.title, question.lines if answer else [*question.lines, *question.more])
        return answer or self._prompt(question)

    def _prompt(self, question: Question) -> str:
        choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
        menu = (
            line((f"{key} ", Tone.ACCENT), choice.label, (f" ({choice.effect})" if choice.effect else "", Tone.MUTED))
            for key, choice in choices.items()
        )
        print_lines([BLANK, *menu], err=True)
        while True:
            click.echo(f"Answer 1-{len(choices)}: ", nl=False, err=True)
            typed = sys.stdin.readline()
            if not typed or typed.strip() == "\x1b":
                return question.cancel
            if choice := choices.get(typed.strip()):
                return choice.id

    def show(self, title: str, lines: Sequence[Line]) -> None:
        print_lines([line((title, Tone.STRONG)), *lines], err=True)

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        print_lines([line((text, tone))], err=True)

    def progress(self, text: str) -> None:
        if sys.stderr.isatty():
            self.note(f"{text}…", Tone.MUTED)

    def step_aside(self) -> AbstractContextManager[None]:
        return foreground_is_anothers()
