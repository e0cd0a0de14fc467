"""Textual's themes, so that its own widgets match what is drawn."""

from textual.theme import Theme

from tdtui.terminal.palette import Palette, luminance


def theme_of(palette: Palette) -> Theme:
    assert palette.accent.fg and palette.text.bg
    return Theme(
        name=f"tdtui-{palette.name}",
        primary=palette.accent.fg,
        accent=palette.accent.fg,
        warning=palette.bootstrap.fg,
        error=palette.warning.fg,
        success=palette.reward.fg,
        foreground=palette.text.fg,
        background=palette.text.bg,
        surface=palette.unvisited.bg,
        panel=palette.unvisited.bg,
        dark=luminance(palette.text.bg) < 0.5,
    )
