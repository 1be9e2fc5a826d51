"""Printing, and asking a workflow's questions on the terminal."""

import json
import os
import sys
import termios
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

import click

from ...store.runner import ignoring_sigint
from ...store.styled_text import BLANK, RULE, Line, Tone, line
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
    text = "".join(
        " " * each.indent + "".join(_styled(*span) for span in each.spans if span != RULE) + "\n" for each in lines
    )
    click.echo(text, nl=False, err=err)


def say(text: object) -> None:
    """Print a sentence, or a workflow's result in its words."""
    click.echo(visible(str(text)))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def answer_if(given: bool, answer: str = YES) -> str | None:
    """Return the answer that a flag stands for, if the flag was given."""
    return answer if given else None


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _read_line(prompt: str) -> str | None:
    """None for Esc or the end of input. Esc is made to end the line, so that it needs no Enter."""
    handle = sys.stdin.fileno()
    before, during = termios.tcgetattr(handle), termios.tcgetattr(handle)
    during[6][termios.VEOL] = b"\x1b"
    termios.tcsetattr(handle, termios.TCSANOW, during)
    try:
        click.echo(prompt, nl=False, err=True)
        typed = os.read(handle, 4096).decode(errors="replace")
    finally:
        termios.tcsetattr(handle, termios.TCSANOW, before)
    if typed.endswith("\n") and "\x1b" not in typed:
        return typed.strip()
    termios.tcflush(handle, termios.TCIFLUSH)
    click.echo(err=True)
    return None


class TerminalAsker:
    """Open questions and warnings go to standard error. Reports go to standard output, unless that is `reserved`."""

    def __init__(
        self, answers: Mapping[Topic, str | None] | None = None, *, trust: bool = False, reserved: bool = False
    ) -> None:
        self._answers = {Topic.TRUST: YES if trust else None, **(answers or {})}
        self._reserved = reserved
        self.warned = False

    def preset(self, question: Question) -> str | None:
        answer = self._answers.get(question.topic)
        return answer if any(choice.id == answer for choice in question.choices) else None

    def ask(self, question: Question) -> str:
        answer = self.preset(question)
        if not answer and not is_attended():
            answer = answer_unasked(question, question.unattended, "there is no terminal")
        if answer:
            self.show(question.title, [*question.lines, *question.more])
        return answer or self._prompt(question)

    def _prompt(self, question: Question) -> str:
        choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
        menu = (
            line((f"{key} ", Tone.ACCENT), choice.label, (f" ({choice.effect})" if choice.effect else "", Tone.MUTED))
            for key, choice in choices.items()
        )
        print_lines([line((question.title, Tone.STRONG)), *question.lines, *question.more, BLANK, *menu], err=True)
        # Enter alone answers only where the harmless answer is also the default one.
        answers = {"": question.cancel} if question.cancel == question.unattended else {}
        usual = next((key for key, choice in choices.items() if choice.id == question.first), "")
        answers |= {"": question.first} if usual else {}
        answers |= {word: choice.id for key, choice in choices.items() for word in (choice.id, key)}
        while (typed := _read_line(f"Answer 1-{len(choices)}{usual and f' [{usual}]'}: ")) is not None:
            if answer := answers.get(typed.lower()):
                return answer
        return question.cancel

    def show(self, title: str, lines: Sequence[Line]) -> None:
        print_lines([line((title, Tone.STRONG)), *lines], err=self._reserved)

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self.warned |= tone is Tone.WARN
        print_lines([line((text, tone))], err=self._reserved or tone is not Tone.PLAIN)

    def progress(self, text: str) -> None:
        if sys.stderr.isatty():
            self.note(f"{text}…", Tone.MUTED)

    def step_aside(self) -> AbstractContextManager[None]:
        return ignoring_sigint()
