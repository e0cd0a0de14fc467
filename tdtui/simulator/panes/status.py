"""The lines at the top and bottom of the screen: settings, position, status and keys."""

from collections.abc import Sequence

from tdsim.methods.catalogue import SETTINGS
from tdsim.runtime.settings import Settings
from tdtui.simulator.frame import Caption, Frame, Learner, Notice, View
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Span, width_of, wrap
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import count, num

LETTERS = {setting.label: setting.letter for setting in SETTINGS.values() if setting.letter}


def learner_names(learners: Sequence[Learner]) -> list[str]:
    """The method's name, with whatever tells two learners of one method apart."""
    names = [learner.settings.title for learner in learners]
    if len(set(names)) == len(names):
        return names
    first, second = (learner.settings.as_dict() for learner in learners)
    labels = [option.label for option in SETTINGS.values()]
    differing = [label for label in labels if first.get(label) != second.get(label)]
    shown = ["epsilon"] if "epsilon" in differing else differing[:2]
    return [
        " ".join(
            [name, *(f"{LETTERS.get(key, key)} {_text(values.get(key, '–'))}" for key in shown)]
        )
        for name, values in zip(names, (first, second), strict=True)
    ]


def _text(value: object) -> str:
    return num(value) if isinstance(value, float) else str(value)


def _title(settings: Settings) -> str:
    return ", ".join(filter(None, [settings.title, settings.explanation.variant]))


def _status(frame: Frame, view: View, palette: Palette) -> Line:
    speed = "flat out" if frame.speed is None else f"{count(frame.speed)}/s"
    if frame.activity == "paused":
        word = " driving " if view.driving else " paused "
        return [(speed + " ", palette.dim), (word, palette.chip(palette.dim))]
    if frame.activity == "working":
        return [(" working ", palette.chip(palette.bootstrap))]
    text = f" ▶ {count(frame.rate)}/s " if frame.speed is None and frame.rate else f" ▶ {speed} "
    engine = "" if frame.engine == "interpreted" else frame.engine + " "
    return [(engine, palette.dim), (text, palette.chip(palette.reward))]


def position(learner: Learner) -> tuple[str, str]:
    """The episode and the time of the step on show."""
    step = learner.last
    episode, t = (step.episode, step.t + 1) if step else (learner.episodes + 1, 0)
    shown = f"{episode:,}" if episode < 10**6 else count(episode)
    return f"{'sweep' if learner.planning else 'episode'} {shown}", f"t {t:,}"


def draw_header(canvas: Canvas, frame: Frame, view: View, palette: Palette) -> None:
    learner, compared = frame.learners[0], len(frame.learners) > 1
    title = " vs ".join(learner_names(frame.learners)) if compared else _title(learner.settings)
    others = [each.settings.as_dict() for each in frame.learners]
    values = {k: v for k, v in others[0].items() if all(o.get(k, v) == v for o in others)}
    steps = f"step {learner.steps:,}"
    # Each field with its rank: the higher, the sooner it gives way in a narrow terminal.
    fields = [(2, f"{LETTERS[k]} {_text(values[k])}") for k in LETTERS if k in values]
    fields += [
        (6, f"{key} {values[key]}") for key in ("planning", "visits", "traces") if key in values
    ]
    where = [steps] if compared else list(position(learner))
    fields += [(0, where[0]), *((1, text) for text in where[1:]), *[(5, steps)] * (not compared)]
    fields.append((3, f"seed {learner.settings.seed}"))

    status = _status(frame, view, palette)
    if canvas.width < 100 and frame.activity == "paused" and len(title) > 16:
        status = status[-1:]
    room = canvas.width - width_of(status) - width_of(title) - 3
    while fields and sum(len(text) + 2 for _, text in fields) > room:
        fields.remove(max(reversed(fields), key=lambda field: field[0]))
    gap = "   " if sum(len(text) + 3 for _, text in fields) <= room else "  "
    line: list[Span] = [(title, palette.accent.strong())]
    for _, text in fields:
        name, value = text.split(" ", 1)
        line += [(f"{gap}{name} ", palette.dim), (value, palette.text)]
    if canvas.width < 34:
        status = [(status[-1][0][:3] if "▶" in status[-1][0] else "", status[-1][1])]
    canvas.part(1, 0, canvas.width - width_of(status) - 1, 1).line(0, 0, line)
    canvas.right(0, status)


def draw_notice(canvas: Canvas, notice: Notice, palette: Palette) -> None:
    """Over the bottom of the screen, on as many lines as it needs."""
    ink = palette.chip(palette.warning if notice.problem else palette.accent)._replace(bold=False)
    lines = wrap(notice.text, canvas.width - 2)[: max(1, canvas.height - 1)]
    band = canvas.part(0, canvas.height - len(lines), canvas.width, len(lines))
    band.fill(ink)
    for y, line in enumerate(lines):
        band.put(1, y, line, ink)


def caption_height(caption: Caption, width: int) -> int:
    return len(wrap(caption.text, max(2, width - 4))) + 2


def draw_caption(canvas: Canvas, caption: Caption, palette: Palette) -> None:
    hint = [[(caption.hint, palette.accent)]] if caption.hint else []
    inside = pane(canvas, palette, [(caption.title, palette.accent.strong())], footer=hint)
    inside.paragraph(0, caption.text, palette.text)
