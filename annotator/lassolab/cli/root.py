"""The root command: finds the others, and turns a user's mistake into one message."""

import difflib
import importlib
import io
import logging
import pkgutil
import sys
from typing import Any

import click

from lassolab.cli import commands
from lassolab.core.errors import FORESEEN, NoAnswersError, message_of

# A trailing underscore keeps a module's name from being a keyword, as in `import_`.
_MODULES = {found.name.rstrip("_"): found.name for found in pkgutil.iter_modules(commands.__path__)}

_TO_KEEP_TIMED_OUT = "To count them as answers, add `--keep-timed-out`."
_TO_COLLECT = (
    "Collect some with `lassolab session`, or score against the built-in sets' designed labels "
    "with `--against designed`."
)


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # Windows writes to a pipe or a file in a code page, which lacks most letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            if not ctx.resilient_parsing and (
                close := difflib.get_close_matches(cmd_name, _MODULES, 1)
            ):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {close[0]}?")
            return None
        module = importlib.import_module(f"{commands.__name__}.{_MODULES[cmd_name]}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `lassolab … | head` expects
        except NoAnswersError as error:
            advice = _TO_KEEP_TIMED_OUT if error.timed_out else _TO_COLLECT
            raise click.ClickException(f"{error} {advice}") from error
        except FORESEEN as error:
            raise click.ClickException(message_of(error)) from error


class _Notices(logging.Handler):
    """Show the library's notices on standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(
    "lassolab",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="lassolab")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Collect people's clusterings of 2-D points, and score algorithms against them.

    With no command, lassolab opens on a default study of the 30 built-in sets.
    """
    logger = logging.getLogger("lassolab")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Notices()]
    if ctx.invoked_subcommand is None:
        from lassolab.desktop.launch import open_default_study

        open_default_study()
