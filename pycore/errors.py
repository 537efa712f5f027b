"""The one kind of error that is the input's fault and not ours."""


class Refusal(ValueError):
    """Data or an option that cannot be used. The message names the cause and the remedy."""
