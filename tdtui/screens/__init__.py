"""Textual screens. They turn keys into commands, and show what `tdtui.drawing` draws."""
