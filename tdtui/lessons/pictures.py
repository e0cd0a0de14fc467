"""What a lesson draws besides the simulator: captions, notes, and a scene being set up."""

from dataclasses import dataclass

from tdtui.lessons.lesson import Lesson
from tdtui.simulator.frame import Caption
from tdtui.simulator.panes.status import caption_height, draw_caption
from tdtui.terminal.canvas import Canvas, Line, wrap
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

BAR_WIDTH = 30


def caption_for(lesson: Lesson, index: int) -> Caption:
    scene = lesson.scenes[index]
    return Caption(f"{lesson.title} {index + 1}/{len(lesson.scenes)} · {scene.title}", scene.text)


@dataclass(frozen=True)
class LoadingPicture:
    """The caption can be read already, and no numbers are shown that it does not speak of."""

    caption: Caption
    world: str  # its title
    work: str  # what has to be played first, such as "200 episodes"
    progress: float  # from 0 to 1
    hints: Hints

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, palette.text)
        rows = min(caption_height(self.caption, width), max(0, height - 5))
        canvas.put(1, 0, self.world, palette.accent.strong())
        canvas.right(0, [(" working ", palette.chip(palette.accent))])
        draw_caption(canvas.part(0, 1, width, rows), self.caption, palette)
        middle = (rows + height) // 2 - 1
        done = round(BAR_WIDTH * self.progress)
        bar = [("━" * done, palette.accent), ("─" * (BAR_WIDTH - done), palette.border)]
        canvas.centre(middle - 1, [("Setting the scene up", palette.title)])
        canvas.centre(middle, [*bar, (f"{self.progress:5.0%}", palette.text)])
        canvas.centre(middle + 1, [(f"It opens after {self.work}." * bool(self.work), palette.dim)])
        draw_keys(canvas.part(0, height - 1, width, 1), self.hints, palette)
        return canvas


def notes_lines(notes: str, width: int, palette: Palette) -> list[Line]:
    """Prose is wrapped. An indented line is an equation, and keeps its spacing."""
    lines: list[Line] = []
    prose: list[str] = []
    for line in [*notes.split("\n"), ""]:
        if line and not line.startswith(" "):
            prose.append(line)
            continue
        if prose:
            lines += [[(text, palette.text)] for text in wrap(" ".join(prose), width)]
            prose = []
        pieces = [line] if len(line) <= width else wrap(line, width)
        lines += [[(text, palette.accent)] for text in pieces]
    return lines[:-1]
