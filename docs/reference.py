"""Rewrites the tables of docs/settings.md and docs/commands.md from the code. Each stands between two comments."""

import dataclasses
import re
from pathlib import Path

import click

from aitboard.app.cli.commands import SECTIONS, aitboard
from aitboard.store.formats.profiles import Profile
from aitboard.store.formats.schema import declared, written
from aitboard.store.formats.settings import BoardConfig, Settings

PAGES = [Path(__file__).with_name(name) for name in ("settings.md", "commands.md")]


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def settings(section):
    defaults = {field.name: field.default for field in dataclasses.fields(section)}
    rows = []
    for name, setting in declared(section).items():
        is_empty = defaults[name] in ("", (), None, dataclasses.MISSING)
        default = setting.unset or ("none" if is_empty else f"`{setting.kind.show(defaults[name])}`")
        key = f"`{written(setting.key)}`" + " †" * setting.harmless
        rows.append([key, setting.kind.allows, default, setting.meaning])
    return table(["Key", "Value", "Default", "Meaning"], rows)


def command_rows(name, command):
    if isinstance(command, click.Group):
        for inner, each in command.commands.items():
            yield from command_rows(f"{name} {inner}", each)
        return
    ctx = click.Context(command)
    arguments = [each.make_metavar(ctx) for each in command.params if isinstance(each, click.Argument)]
    flags = [max(each.opts, key=len) for each in command.params if isinstance(each, click.Option) and not each.hidden]
    usage = " ".join([name, *arguments]).replace("|", "\\|")
    yield [f"`{usage}`", command.get_short_help_str(200).removesuffix("."), f"`{' '.join(flags)}`" if flags else ""]


def commands():
    parts = []
    for heading, names in SECTIONS.items():
        rows = [row for name in names for row in command_rows(name, aitboard.get_command(None, name))]
        parts += [f"## {heading.capitalize()}", table(["Command", "Does", "Flags"], rows)]
    return "\n\n".join(parts)


TABLES = {
    "commands": commands,
    "project": lambda: settings(Settings),
    "profile": lambda: settings(Profile),
    "board": lambda: settings(BoardConfig),
}


def current(page):
    between = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
    return between.sub(lambda match: f"{match[1]}\n{TABLES[match[2]]()}\n\n{match[3]}", page.read_text("utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(current(page), "utf-8")
