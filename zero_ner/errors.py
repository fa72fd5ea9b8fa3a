"""How the programs end when the user's input is at fault."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from zero_ner.terminal import printable

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return " ".join(str(error).split())


@contextmanager
def one_line_errors(program: str) -> Iterator[None]:
    """Bad values and files end in one line. Anything else is a bug, and keeps its traceback."""
    try:
        yield
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python would flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except (OSError, ValueError) as error:
        print(f"{program}: error: {printable(_describe(error))}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
