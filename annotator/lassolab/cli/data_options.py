"""Options that say how to read users' files, and those of the commands that look after data."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import click

from lassolab.formats.options import CHOICES, ReadOptions

_Command: TypeAlias = Callable[..., None]
_Decorator: TypeAlias = Callable[[_Command], _Command]


class WordList(click.Option):
    """An option that takes every word up to the next option, as ``--sets *.csv`` needs."""


class ListingCommand(click.Command):
    """A command that has a `WordList`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _spread_word_lists(self, args))


def _spread_word_lists(command: click.Command, args: list[str]) -> list[str]:
    """Repeat each `WordList` option before each of its words, which is how click takes lists.

    The last words of a list go back to the command if it would lack an argument without them.
    """
    options = {name: p for p in command.params if isinstance(p, click.Option) for name in p.opts}
    lacking = sum(isinstance(p, click.Argument) and p.required for p in command.params)
    listed: dict[int, str] = {}
    name, values_due = "", 0
    for place, word in enumerate(args):
        if word == "--":
            lacking -= len(args) - place - 1
            break
        if values_due:
            values_due -= 1
        elif word.startswith("-"):
            name, equals, _ = word.partition("=")
            if (option := options.get(name)) and not option.is_flag:
                values_due = option.nargs - bool(equals)
        elif isinstance(options.get(name), WordList):
            listed[place] = name
        else:
            lacking -= 1
    kept = dict(list(listed.items())[: max(len(listed) - max(lacking, 0), 0)])
    return [
        part for i, word in enumerate(args) for part in ([kept[i], word] if i in kept else [word])
    ]


def _reading_options(*options: _Decorator) -> _Decorator:
    """Add options that reach the command as one argument, ``reading``."""

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_reading(**arguments: Any) -> None:
            given = {name: arguments.pop(name, None) for name in ReadOptions.__annotations__}
            reading = {name: value for name, value in given.items() if value not in (None, ())}
            command(reading=reading, **arguments)

        decorated: _Command = with_reading
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


zero_option = click.option(
    "--zero", type=click.Choice(CHOICES["zero"]), help="What the label 0 means."
)
# The hidden ones answer questions, which name them. docs/formats.md lists them all.
_FOR_ANY_TABLE = (
    zero_option,
    click.option("--id-column", metavar="NAME|none", help="The column of the points' own ids."),
    click.option("--class-column", metavar="NAME|none", help="The column of classes or labels."),
    click.option(
        "--part", metavar="NAME", help="One of a file's sheets, arrays, embeddings or sets."
    ),
    click.option("--set-column", hidden=True),
    click.option("--header", type=click.IntRange(0), hidden=True),
    click.option("--footer", type=click.IntRange(0), hidden=True),
    click.option("--decimal", type=click.Choice(CHOICES["decimal"]), hidden=True),
    click.option("--spelling", type=click.Choice(CHOICES["spelling"]), hidden=True),
)
label_options = _reading_options(*_FOR_ANY_TABLE)
screen_options = _reading_options(
    click.option(
        "--columns", nargs=2, metavar="X Y", help="The two coordinates, in files that have more."
    ),
    *_FOR_ANY_TABLE,
)
point_options = _reading_options(  # for a `ListingCommand`
    click.option(
        "--columns",
        cls=WordList,
        multiple=True,
        metavar="NAME...",
        help="The coordinates: names, a range such as PC1..PC30, or all.",
    ),
    *_FOR_ANY_TABLE,
)
axes_option = click.option(
    "--axes",
    type=click.Choice(CHOICES["axes"]),
    help="One scale for x and y, or each stretched to fill the plot.  "
    "[default: shared, but asked if a set would be a flat line]",
)
attributes_option = click.option(
    "--attributes",
    type=click.Path(readable=False),
    metavar="FILE",
    help="A table with a column set and your own columns about each set, such as its source.",
)
keep_first_option = click.option(
    "--keep-first",
    is_flag=True,
    help="If one trial was finished in two ways, keep the answer that was finished first.",
)
set_option = click.option(
    "--set", "set_name", metavar="NAME", help="Only their trials of this set."
)
showing_option = click.option(
    "--showing", type=click.IntRange(1, 2**31), metavar="N", help="Only this showing of the set."
)
