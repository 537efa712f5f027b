"""Sentences, tables and plots as one self-contained page, with no script and nothing to fetch."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pycore.schema import Floats
from weka_bridge.render.figures import Plot
from weka_bridge.render.tables import Grid, printable

_OPTION = re.compile(r"(?<= )(--[a-z][a-z-]{1,20}|report -l)\b")


@dataclass(frozen=True)
class Prose:
    text: str
    style: str = "plain"  # or "lead", "title", "note", "warning", "code"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Tiles:
    """Headline figures, each with its name, value, interval and meaning."""

    items: Sequence[tuple[str, str, str, str]]
    note: str


@dataclass(frozen=True, eq=False)
class Shaded:
    """A table whose figures are shaded, from -1 for red through white to 1 for blue."""

    grid: Grid
    shades: Floats


@dataclass(frozen=True)
class Folded:
    """Hidden until it is clicked."""

    title: str
    blocks: Sequence["Block"]


Block = Prose | Bullets | Tiles | Grid | Shaded | Plot | Folded


@dataclass(frozen=True)
class Section:
    """`sheets` are its tables for a workbook, by name. A section without blocks is not shown."""

    anchor: str
    title: str
    blocks: Sequence[Block]
    sheets: Mapping[str, Grid] = field(default_factory=dict)


def plots_in(blocks: Sequence[Block | Section]) -> Iterator[Plot]:
    for block in blocks:
        if isinstance(block, Plot):
            yield block
        elif isinstance(block, Section | Folded):
            yield from plots_in(block.blocks)


def page(title: str, subtitle: str, sections: Sequence[Section], svgs: Mapping[str, bytes]) -> str:
    """`svgs` holds the plots, by name."""
    return _render(sections, svgs, title=title, subtitle=subtitle, is_page=True)


def fragment(sections: Sequence[Section]) -> str:
    """For a notebook, whose own styles it leaves alone."""
    svgs = {plot.name: plot.images(["svg"])["svg"] for plot in plots_in(sections)}
    return _render(sections, svgs, is_page=False)


def _render(sections: Sequence[Section], svgs: Mapping[str, bytes], **more: Any) -> str:
    images = {name: b64encode(svg).decode() for name, svg in svgs.items()}
    shown = [section for section in sections if section.blocks]
    return template("report.html.j2").render(sections=shown, images=images, **more)


@cache
def template(name: str) -> Any:
    environment = Environment(
        loader=PackageLoader("weka_bridge.render", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["around_options"] = _OPTION.split
    return environment.get_template(name)
