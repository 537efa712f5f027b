"""Making and saving a Matplotlib figure, without a screen and with users' text kept literal."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from weka_bridge.errors import UsageError
from weka_bridge.files.output import PathLike, atomic

# Okabe and Ito's palette, which colour-blind readers can tell apart, less its yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "os^DvPX<>*h"
FORMATS = ("svg", "pdf", "png")

_STYLE = {
    "text.parse_math": False,  # $x$ in a name is text
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "weka-bridge",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}


@contextmanager
def figure(width: float, height: float, layout: str | None = "constrained") -> Iterator[Figure]:
    """A figure of this size in inches. Draw and save it inside the block."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        yield Figure(figsize=(width, height), layout=layout)  # type: ignore[arg-type]


def plot_format(path: PathLike) -> str:
    ending = Path(path).suffix.lower().lstrip(".")
    if ending not in FORMATS:
        raise UsageError(f"A plot's name must end in .svg, .pdf or .png, unlike {path}.")
    return ending


def to_bytes(drawn: Figure, format: str) -> bytes:
    """The same figure always gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    buffer = io.BytesIO()
    drawn.savefig(buffer, format=format, metadata=undated, dpi=150)
    return buffer.getvalue()


def save(drawn: Figure, path: PathLike) -> None:
    with atomic(path) as draft:
        draft.write_bytes(to_bytes(drawn, plot_format(path)))
