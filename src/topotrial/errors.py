"""The error that users can fix, and the wording its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Bad input. The message names the file or key and the fix, and is shown without a traceback."""


def suggest(typed: str, known: Iterable[str]) -> str:
    """Propose the known name closest to a mistyped one, or list them all.

    >>> suggest("skeatopo", ["ce", "skea_topo"])
    "Did you mean 'skea_topo'?"
    >>> suggest("unet", ["ce", "bce"])
    'Choose from: bce, ce.'
    """
    names = {name.lower(): name for name in sorted(known)}
    if closest := get_close_matches(typed.lower(), names, n=1):
        return f"Did you mean {names[closest[0]]!r}?"
    return f"Choose from: {', '.join(names.values())}." if names else "It takes none."
