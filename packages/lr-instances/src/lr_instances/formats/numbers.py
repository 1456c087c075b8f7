"""Files of numbers between white space, read in order and traced to their lines."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..errors import EntryError, InputError

_WORD = re.compile(r"\S+", re.ASCII)
_LINE = re.compile(r"\S.*", re.ASCII)
_NUMBER = r"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?+\d++)?+|inf(?:inity)?+|nan)(?!\S)"
_IS_NUMBER = re.compile(_NUMBER, re.ASCII | re.IGNORECASE)
_NUMBERS = re.compile(rf"(?:\s*+{_NUMBER})*+", re.ASCII | re.IGNORECASE)
_MAX_TITLE_LINES = 100


class Numbers:
    """The numbers of a text, below any title. A place is an index into `values`.

    Attributes:
        title: The text above the first line that is mostly numbers.
        values: All the numbers, in order.
        cursor: The place of the first number that has not been passed.

    Raises:
        InputError: Here and in every method, with the line and the cause.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._start = _title_end(text)
        self.title = text[: self._start]
        self.cursor = 0
        try:
            self.values: Floats = np.fromstring(text[self._start :], sep=" ")
        except ValueError:
            good = _NUMBERS.match(text, self._start)
            word = _WORD.search(text, good.end() if good else self._start)
            assert word is not None
            raise InputError(
                f"line {self._line_at(word.start())}: {word[0][:40]!r} is not a number"
            ) from None

    def line_lengths(self, count: int) -> tuple[int, ...]:
        """How many numbers the first lines hold, counted up to ten."""
        lines = itertools.islice(_LINE.finditer(self._text, self._start), count)
        return tuple(len(line[0].split(maxsplit=9)) for line in lines)

    @property
    def left(self) -> int:
        """How many numbers have not been passed."""
        return self.values.size - self.cursor

    def _line_at(self, offset: int) -> int:
        return self._text.count("\n", 0, offset) + 1

    def error(self, place: int, cause: str) -> InputError:
        """The error to raise for the number at a place, which names its line."""
        words = _WORD.finditer(self._text, self._start)
        word = next(itertools.islice(words, int(place), None))
        return InputError(f"line {self._line_at(word.start())}: {cause}")

    def skip(self, count: int, what: str) -> int:
        """Pass `count` numbers, which are for `what`, and give the first's place."""
        if count > self.left:
            line = self._line_at(len(self._text.rstrip()))
            raise InputError(
                f"line {line}: the file ends early, "
                f"with {self.left:,} of the {count:,} numbers for {what}"
            )
        self.cursor += count
        return self.cursor - count

    def table(self, rows: int, columns: int, what: str) -> Ints:
        """Pass a table, and give its places, with shape (rows, columns)."""
        start = self.skip(rows * columns, what)
        return np.arange(start, self.cursor).reshape(rows, columns)

    def count(self, what: str, least: int = 1) -> int:
        """Read how many there are of `what`: a whole number from `least`."""
        place = self.skip(1, f"the number of {what}")
        value = float(self.values[place])
        if not (value >= least and value.is_integer()):
            raise self.error(
                place,
                f"the number of {what} is {value:.15g}, "
                f"but must be a whole number from {least}",
            )
        return int(value)

    def labels(self, places: Ints, count: int, what: str) -> Ints:
        """The labels of `what` at some places, from 1 to `count`, as indices from 0."""
        values = self.values[places]
        good = (values >= 1) & (values <= count) & (values == np.floor(values))
        if not good.all():
            bad = good.argmin()
            cause = f"{what} {values[bad]:.15g} is out of the range 1 to {count}"
            raise self.error(places[bad], cause)
        return values.astype(np.int64) - 1

    def finish(self) -> None:
        """Refuse any numbers that are left."""
        if self.left:
            cause = f"{self.left} more numbers follow than the header promises"
            raise self.error(self.cursor, cause)

    @contextmanager
    def locating(self, **places: Ints) -> Iterator[None]:
        """Give the line of any bad entry that the body finds in a problem.

        Args:
            places: For each of the problem's fields, where its entries were read.
        """
        try:
            yield
        except EntryError as error:
            singular = error.field.replace("ies", "y").removesuffix("s")
            cause = f"the {singular.replace('_', ' ')} {error.cause}"
            raise self.error(places[error.field][error.index], cause) from None


def _title_end(text: str) -> int:
    """Where the first line starts that is mostly numbers."""
    for line in itertools.islice(_LINE.finditer(text), _MAX_TITLE_LINES):
        numeric = [bool(_IS_NUMBER.match(word)) for word in line[0].split(maxsplit=9)]
        if numeric and numeric[0] and 2 * sum(numeric) > len(numeric):
            return line.start()
    raise InputError(
        "line 1: the format is unknown; no line of numbers between white space follows"
    )


def lines(*columns: ArrayLike) -> str:
    """The text of a table whose numbers read back exactly, whole ones without a point.

    Args:
        columns: Vectors or tables with as many rows each, or numbers for one line.
    """
    table = np.column_stack(columns).astype(np.float64)
    if (np.abs(table) < 2**53).all() and (table % 1 == 0).all():
        # Formatting all the numbers in one operation is much faster.
        line = " ".join(["%d"] * table.shape[1]) + "\n"
        numbers = table.astype(np.int64).ravel().tolist()
        return (line * len(table)) % tuple(numbers)
    text = "".join([" ".join(map(repr, row)) + "\n" for row in table.tolist()])
    return text.replace(".0 ", " ").replace(".0\n", "\n")
