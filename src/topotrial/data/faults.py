"""One message for all the files at fault, so that a user fixes them in one go."""

from collections.abc import Iterator
from contextlib import contextmanager

from topotrial.errors import UserError


class Faults(list[str]):
    """Lines that each name a file, what is wrong with it and the fix."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keep a :class:`UserError` from the block for later."""
        try:
            yield
        except UserError as error:
            self.append(str(error))

    def check(self, heading: str) -> None:
        """Raise one :class:`UserError` with every line, if there is any."""
        if self:
            raise UserError("\n  ".join([heading, *dict.fromkeys(self)]))


def some(names: list[str]) -> str:
    """The first ten names, and the number of the others."""
    shown = ", ".join(names[:10])
    return shown if len(names) <= 10 else f"{shown} and {len(names) - 10} more"
