"""The one kind of error that is the input's fault and not ours."""

from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(ValueError):
    """Data or an option that cannot be used. The message names the cause and the remedy."""


@contextmanager
def refusing() -> Iterator[None]:
    """Put this around a call of scikit-learn's, which refuses input with a plain ValueError."""
    try:
        yield
    except ValueError as error:
        raise Refusal(str(error)) from error
