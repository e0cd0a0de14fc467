"""The command palette."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.widgets import OptionList

PAGE = 5  # commands


class Commands(CommandPalette):
    """Textual pages by the list's height, and crashes if a key comes before it has one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown", f"move({PAGE})", show=False),
        Binding("pageup", f"move({-PAGE})", show=False),
    ]

    def action_move(self, by: int) -> None:
        commands = self.query_one(OptionList)
        if commands.option_count:
            commands.highlighted = (commands.highlighted or 0) + by  # Textual clamps this
