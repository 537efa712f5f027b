"""Names and figures as they stand in sentences, heads and plots."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from weka_bridge.measures.certainty import Estimate
from weka_bridge.measures.measures import NEED_POSITIVE, Measure
from weka_bridge.render.tables import one_line

NAMES_LISTED = 6


def learner_name(name: str) -> str:
    """Without Java's packages."""
    return re.sub(r"\bweka\.(?:[a-z]\w*\.)+", "", name)


def distinct(short: Sequence[str]) -> list[str]:
    """Names that shortening has made alike get their place in the list."""
    counts = Counter(short)
    return [f"{name} [{k}]" if counts[name] > 1 else name for k, name in enumerate(short, start=1)]


def plot_labels(names: Sequence[str], width: int = 20, lines: int = 2) -> dict[str, str]:
    """Each name on one or two short lines, and no two alike. A long one loses its middle."""

    def wrapped(name: str) -> str:
        text = one_line(learner_name(name))
        tied = re.sub(r"(?<= )(-\w+) (?!-)", "\\1\N{NO-BREAK SPACE}", text)  # option and value
        if len(parts := textwrap.wrap(tied, width)) <= lines:
            return "\n".join(parts)
        if lines == 1:
            return f"{text[: width // 2]}…{text[1 - width // 2 :]}"
        return f"{parts[0]}\n…{text[2 - width :]}"

    return dict(zip(names, distinct([wrapped(name) for name in names]), strict=True))


def quoted(text: str) -> str:
    """A user's name for a column or a class."""
    return f"“{text}”"


def listed(names: Sequence[str]) -> str:
    """a, b and c."""
    if len(names) > NAMES_LISTED + 1:
        names = [*names[:NAMES_LISTED], f"{len(names) - NAMES_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def is_or_are(names: Sequence[str]) -> str:
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def spoken(measure: Measure) -> str:
    """Its name inside a sentence."""
    label = measure.label.removesuffix(" %")
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def amount(value: float, measure: Measure) -> str:
    if not math.isfinite(value):
        return "?"
    if measure.name in NEED_POSITIVE:
        return f"{value:.1%}"
    return f"{value:.1f}%" if measure.label.endswith("%") else f"{value:.{measure.decimals}f}"


def span(estimate: Estimate, alpha: float) -> str:
    return " to ".join(amount(end, estimate.measure) for end in estimate.interval(alpha))


def share(value: float) -> str:
    """In whole percent, but never 0% or 100% unless it is."""
    if value in (0, 1) or 0.01 <= value <= 0.99:
        return f"{value:.0%}"
    return "<1%" if value < 0.5 else ">99%"


def interval_head(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}% interval"


def signed(value: float, measure: Measure) -> str:
    return f"{round(value, measure.decimals) + 0:+.{measure.decimals}f}"


def unrounded(value: float) -> str:
    return repr(value) if math.isfinite(value) else ""
