"""An argument parser whose help can be written late."""

from argparse import Action, ArgumentParser
from collections.abc import Callable
from functools import cached_property


class CommandParser(ArgumentParser):
    @cached_property
    def late_help(self) -> dict[Action, Callable[[], str]]:
        """Texts that cost time to find, and that only --help needs."""
        return {}

    def format_help(self) -> str:
        for action, describe in self.late_help.items():
            action.help = describe().replace("%", "%%")
        return super().format_help()
