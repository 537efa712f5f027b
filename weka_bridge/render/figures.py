"""Making and saving a Matplotlib figure, without a screen and with users' text kept literal."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from weka_bridge.errors import UsageError
from weka_bridge.files.output import PathLike, atomic
from weka_bridge.render import SIGNATURE

# Okabe and Ito's palette, which colour-blind readers can tell apart, less its yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "os^DvPX<>*h"
FORMATS = ("svg", "png", "pdf")
WIDTH = 4.6  # inches: legible on a phone, and two abreast on a desktop

_METADATA: dict[str, Any] = {
    "svg": {"Creator": SIGNATURE, "Date": None},
    "pdf": {"Creator": SIGNATURE, "CreationDate": None},
    "png": {"Software": SIGNATURE},
}
_STYLE = {
    "text.parse_math": False,  # $x$ in a name is text
    "text.usetex": False,
    "font.size": 9,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
    "grid.color": "#e8e8e8",
    "axes.axisbelow": True,
    "svg.fonttype": "none",
    "svg.hashsalt": "weka-bridge",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}


@dataclass(frozen=True)
class Plot:
    """A drawing that is made only when it is shown or saved. `name` is its file's."""

    name: str
    caption: str
    draw: Callable[[Figure], None]
    height: float
    width: float = WIDTH

    def images(self, formats: Sequence[str] = FORMATS) -> dict[str, bytes]:
        images = {}
        with self._drawn() as drawn:
            for format in formats:
                if format == "pdf":  # embedding a font takes longer than all the rest
                    for text in drawn.findobj(Text):
                        text.set_path_effects([Normal()])
                images[format] = _to_bytes(drawn, format)
                drawn.set_layout_engine(None)  # laid out once is enough
        return images

    def save(self, path: PathLike) -> None:
        with self._drawn() as drawn, atomic(path) as draft:
            draft.write_bytes(_to_bytes(drawn, plot_format(path)))

    @contextmanager
    def _drawn(self) -> Iterator[Figure]:
        """Its style holds only inside the block."""
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", message="Glyph .* missing")
            self.draw(drawn := Figure(figsize=(self.width, self.height), layout="constrained"))
            yield drawn


def plot_format(path: PathLike) -> str:
    ending = Path(path).suffix.lower().lstrip(".")
    if ending not in FORMATS:
        raise UsageError(f"A plot's name must end in .svg, .pdf or .png, unlike {path}.")
    return ending


def _to_bytes(drawn: Figure, format: str) -> bytes:
    """The same figure always gives the same bytes."""
    buffer = io.BytesIO()
    drawn.savefig(buffer, format=format, metadata=_METADATA[format], dpi=200)
    return buffer.getvalue()
