"""The entry point: picks the subcommand, and turns expected failures into one line."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from propaganda_detection import __version__
from propaganda_detection.cli.terminal import printable
from propaganda_detection.processing.errors import InputError

_COMMANDS = (
    "detect",
    "compare",
    "review",
    "label",
    "train",
    "fit",
    "evaluate",
    "score",
    "push",
    "export",
    "serve",
)


class _StoreOnce(argparse.Action):
    """argparse's own `store` lets an option's second use silently replace the first."""

    is_given = False

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if self.is_given and self.nargs in ("*", "+"):
            values = [*getattr(namespace, self.dest), *values]
        elif self.is_given and values != getattr(namespace, self.dest):
            raise argparse.ArgumentError(self, "given twice, but it takes one value")
        self.is_given = True
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name in (None, "store"):
            self.register("action", name, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As on standard error. A Windows pipe has no Cyrillic, and "?" would make names alike.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _Parser(
        prog="propaganda", description="Find propaganda in news text and name its technique."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    argv = sys.argv[1:] if argv is None else argv
    # Importing every subcommand would add to the wait for one article.
    names = [name for name in argv[:1] if name in _COMMANDS] or _COMMANDS
    modules = {name: import_module(f"{__package__}.{name}") for name in names}
    for name, module in modules.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args(argv)
    try:
        status: int = modules[arguments.command].run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has enough. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print("propaganda: interrupted", file=sys.stderr)
        return 130
    except (InputError, OSError) as error:
        print(f"propaganda: {printable(' '.join(_describe(error).split()))}", file=sys.stderr)
        return 1
    return status


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)
