"""What surrounds the panes: the settings and position, a lesson's caption, and notices."""

from collections.abc import Sequence
from typing import NamedTuple

from tdsim.methods.catalogue import SETTINGS
from tdsim.runtime.comparison import differences
from tdsim.runtime.driver import Engine
from tdsim.settings.values import Settings
from tdtui.simulator.frame import Activity, Caption, Frame, Learner, Notice, View
from tdtui.terminal.canvas import Canvas, Line, Span, width_of, wrap
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import count, num, policy_text

LETTERS = {setting.label: setting.letter for setting in SETTINGS.values() if setting.letter}
KINDS = {setting.label for setting in SETTINGS.values() if setting.metavar == "KIND"}
POLICIES = {"behavior": "b", "target": "π"}
IN_TITLES = {"first": "first-visit", "every": "every-visit", "dutch": "true online"}
NARROW = 64  # columns; below that the header takes two rows


def _setting(label: str, value: object) -> str:
    text = num(value) if isinstance(value, float) else str(value)
    if isinstance(value, tuple):
        text = ",".join(value)
    elif label in POLICIES:
        text = policy_text(value)
    return f"{(LETTERS | POLICIES).get(label, label)} {text}"


def _title(settings: Settings) -> str:
    return ", ".join(filter(None, [settings.title, settings.explanation.variant]))


def learner_names(learners: Sequence[Learner]) -> list[str]:
    """Each one's method, with every setting in which it differs from the other."""
    if len(learners) == 1:
        return [learners[0].settings.title]
    first, second = (learner.settings for learner in learners)
    differing, names = differences(first, second), []
    for own, other in ((first, second), (second, first)):
        values, title = own.as_dict(), _title(own)
        letters = (*LETTERS, "planning")
        only_own = [label for label in letters if label in values and label not in other.as_dict()]
        said = ["n"] * (own.n == 1 or f"{own.n}-step" in title) if own.n != other.n else []
        texts, variant = [title], own.explanation.variant.replace("control v", "control-v")
        for label in (label for label in (*differing, *only_own) if label not in said):
            if label not in KINDS:
                texts.append(_setting(label, values[label]))
            elif (word := IN_TITLES.get(str(values[label]), str(values[label]))) not in variant:
                implied = ", off-policy" * (label == "correction")
                texts[0] = f"{texts[0].removesuffix(implied)}, {word}"
        names.append("  ".join(texts))
    return names


def position(learner: Learner) -> tuple[str, str]:
    """The episode and the time of the step on show."""
    step = learner.last
    episode, t = (step.episode, step.t + 1) if step else (learner.episodes + 1, 0)
    shown = f"{episode:,}" if episode < 10**6 else count(episode)
    time = f"pass {step.batch.number:,}" if step and step.batch else f"t {t:,}"
    return f"{'sweep' if learner.sweeps else 'episode'} {shown}", time


class Field(NamedTuple):
    rank: int  # the higher, the sooner it gives way in a narrow terminal
    text: str  # a name, a space and a value


def _settings_fields(learners: Sequence[Learner]) -> list[Field]:
    """Those that all the learners have in common."""
    settings = learners[0].settings
    values, *others = (learner.settings.as_dict() for learner in learners)
    shared = {k: v for k, v in values.items() if all(other.get(k) == v for other in others)}
    fields = [Field(2, _setting(label, shared[label])) for label in LETTERS if label in shared]
    if not settings.on_policy and settings.explanation.uses_ratios:
        fields += [
            Field(3, _setting(label, shared[label]))
            for label in POLICIES
            if label in shared and not (label == "behavior" and "epsilon" in shared)
        ]
    return (
        fields + [Field(3, _setting("planning", shared["planning"]))] * ("planning" in shared)
        if "planning" in shared
        else fields
    )


def _position_fields(learners: Sequence[Learner]) -> list[Field]:
    first = learners[0]
    steps = f"step {first.steps:,}"
    episodes = " and ".join(dict.fromkeys(position(learner)[0].split()[1] for learner in learners))
    where = f"{position(first)[0].split()[0]} {episodes}"
    if len(learners) > 1:
        return [Field(1, where), Field(0, steps)]
    return [Field(0, where), Field(1, position(first)[1]), Field(5, steps)]


def _status(frame: Frame, view: View, roomy: bool, palette: Palette) -> Line:
    speed = "flat out" if frame.speed is None else f"{count(frame.speed)}/s"
    if frame.activity is Activity.PAUSED:
        if all(learner.finished for learner in frame.learners):
            return [(" finished ", palette.chip(palette.accent))]
        if view.driving:
            return [(" driving ", palette.chip(palette.accent))]
        return [(f"{speed}  " * roomy, palette.dim), ("paused ", palette.dim.strong())]
    if frame.activity is Activity.WORKING:
        return [(" working ", palette.chip(palette.accent))]
    text = f" ▶ {count(frame.rate)}/s " if frame.speed is None and frame.rate else f" ▶ {speed} "
    engine = "" if frame.engine is Engine.INTERPRETED else frame.engine + " "
    return [(engine, palette.dim), (text, palette.chip(palette.accent))]


def _draw_fields(
    canvas: Canvas, title: str, fields: list[Field], status: Line, palette: Palette
) -> None:
    room = canvas.width - width_of(status) - width_of(title) - 1 + 2 * (not title)
    while fields and sum(len(text) + 2 for _, text in fields) > room:
        fields.remove(max(reversed(fields), key=lambda field: field.rank))
    gap = "   " if sum(len(text) + 3 for _, text in fields) <= room else "  "
    line: list[Span] = [(title, palette.accent.strong())] * bool(title)
    for _, text in fields:
        name, value = text.split(" ", 1)
        line += [(f"{gap * bool(line)}{name} ", palette.dim), (value, palette.text)]
    canvas.part(0, 0, canvas.width - width_of(status), 1).line(0, 0, line)
    canvas.right(0, status)


def header_height(width: int, height: int) -> int:
    return 2 if width < NARROW and height >= 28 else 1


def draw_header(canvas: Canvas, frame: Frame, view: View, palette: Palette) -> None:
    learners = frame.learners
    title = _title(learners[0].settings) if len(learners) == 1 else learners[0].world.title
    settings, where = _settings_fields(learners), _position_fields(learners)
    if len({learner.settings.seed for learner in learners}) == 1:
        where.append(Field(4, f"seed {learners[0].settings.seed}"))
    status = _status(frame, view, canvas.width >= 96, palette) if canvas.width >= 30 else []
    if canvas.height > 1:
        _draw_fields(canvas, title, [], status, palette)
        _draw_fields(canvas.below(1), "", settings + where, [], palette)
    else:
        _draw_fields(canvas, title, settings + where, status, palette)


def draw_notice(canvas: Canvas, notice: Notice, palette: Palette) -> None:
    """Over the bottom of the screen, on as many lines as it needs."""
    ink = palette.chip(palette.warning if notice.problem else palette.accent)._replace(bold=False)
    lines = wrap(notice.text, canvas.width - 2)[: max(1, canvas.height - 1)]
    band = canvas.part(0, canvas.height - len(lines), canvas.width, len(lines))
    band.fill(ink)
    for y, line in enumerate(lines):
        band.put(1, y, line, ink)


def caption_height(caption: Caption, width: int) -> int:
    return len(wrap(caption.text, max(2, width - 2))) + 1


def draw_caption(canvas: Canvas, caption: Caption, palette: Palette) -> None:
    canvas.fill(palette.band)
    inside = canvas.part(1, 0, canvas.width - 2, canvas.height)
    inside.put(0, 0, caption.title, palette.band._replace(fg=palette.accent.fg, bold=True))
    inside.paragraph(1, caption.text, palette.band)
