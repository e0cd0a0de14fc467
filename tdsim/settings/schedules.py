"""Reading a step size or an ε: a number, or a schedule."""

import re

from tdsim.errors import InputError, quoted
from tdsim.kernel import schedules
from tdsim.kernel.schedules import Schedule
from tdsim.parsing import number, whole_number

FORMS = (
    "1/n, 1/n^0.7, exp(-n), 1/log(n), 0.99^n, linear:START:END:N, exp:START:END:RATE, "
    "decay:START:END:FACTOR"
)


def read_schedule(name: str, value: object, _world: object = None) -> Schedule:
    text = re.sub(r"\s", "", str(value)).lower().replace("−", "-").replace("**", "^")
    if match := re.fullmatch(r"1/n(?:\^(.*))?", text):
        power = 1.0 if match[1] is None else match[1]
        exponent = number(f"The power of n in {name}", power, 0, 10, above=True)
        return schedules.Power(exponent=exponent)
    if text == "exp(-n)":
        return schedules.Exponential()
    if text == "1/log(n)":
        return schedules.Logarithmic()
    if text.endswith("^n"):
        factor = number(f"The factor in {name}", text[:-2], 0, 1, above=True)
        return schedules.Geometric(factor=factor)
    if text.partition(":")[0] in ("linear", "exp", "decay"):
        return _start_to_end(name, text)
    try:
        return schedules.Constant(value=number(name, value, 0, 1))
    except InputError as error:
        raise InputError(f"{error} Schedules: {FORMS}.") from None


def _start_to_end(name: str, text: str) -> Schedule:
    word, *numbers = text.split(":")
    if len(numbers) != 3:
        form = next(form for form in FORMS.split(", ") if form.startswith(f"{word}:"))
        raise InputError(f"{name} needs three numbers, as in {form}, not {quoted(text)}.")
    start = number(f"START in {name}", numbers[0], 0, 1)
    end = number(f"END in {name}", numbers[1], 0, 1)
    if word == "linear":
        count = whole_number(f"N in {name}", numbers[2], 1, 10**15)
        return schedules.Linear(start=start, end=end, pace=float(count))
    if word == "exp":
        rate = number(f"RATE in {name}", numbers[2], 0, 100, above=True)
        return schedules.Fading(start=start, end=end, pace=rate)
    factor = number(f"FACTOR in {name}", numbers[2], 0, 1, above=True)
    return schedules.Decaying(start=start, end=end, pace=factor)
