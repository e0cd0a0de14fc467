"""The `tdtui` command. Whatever is slow to import is imported by the command that needs it."""

import codecs
import io
import sys
import warnings

import click

from tdsim.errors import TdsimError, did_you_mean, quoted
from tdtui.cli.group import tdtui
from tdtui.terminal.symbols import to_ascii

BAD_INPUT, INTERRUPTED = 2, 130


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return to_ascii(error.object[error.start : error.end]), error.end


def _fail(message: str) -> int:
    printable = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in message)
    click.echo(f"tdtui: {printable}", err=True)
    return BAD_INPUT


def _unknown_option(error: click.NoSuchOption) -> str:
    parameters = error.ctx.command.get_params(error.ctx) if error.ctx else []
    flags = [flag for each in parameters for flag in each.opts if flag.startswith("--")]
    hint = did_you_mean(error.option_name, flags) or " --help lists them."
    return f"No such option {quoted(error.option_name)}.{hint}"


def run_command(arguments: list[str] | None = None) -> int:
    try:
        status = tdtui.main(arguments, prog_name="tdtui", standalone_mode=False)
    except click.NoSuchOption as error:
        return _fail(_unknown_option(error))
    except click.ClickException as error:
        return _fail(error.format_message())
    except TdsimError as error:
        return _fail(str(error))
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except MemoryError:
        return _fail("There is not enough memory for this job.")
    except OSError as error:
        return _fail(f"{error.filename or 'Output'}: {error.strerror or error}.")
    return status if isinstance(status, int) else 0


def main() -> None:
    codecs.register_error("stand-in", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")
    warnings.formatwarning = lambda message, *_, **__: f"tdtui: {message}\n"
    sys.exit(run_command())
