"""The size, titles, limits and curves of a figure. It imports no Qt, so that the command can declare its flags."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from forewave.errors import ForewaveError
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Flag, Integer, Kind, Number, Position, require

KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
PIXELS = Integer(200, 8000)
_PER_INCH = {"mm": 25.4, "cm": 2.54, "in": 1.0, "pt": 72.0}
_MILLIMETRES = 20, 1500
_USUAL_PIXELS = 1600, 900
_USUAL_AREA = 800 * 450  # screen pixels: what text and lines are laid out for, where no font size is given
_USUAL_LEAST = 480, 240
_PRINT_SHAPE = 1.5  # width over height
_PRINT_FONT = 9.0
_LEAST = 20, 12  # a figure's width and height, in sizes of its font: less leaves no room between the axes


class Preset(NamedTuple):
    label: str
    width: str
    height: str | None
    font_size: float


PRESETS = {
    "column": Preset("Journal column", "85mm", None, 8),
    "page": Preset("Journal page width", "175mm", "90mm", 8),
    "slide": Preset("Slide", "310mm", "150mm", 18),
}


class Side(Kind):
    """Pixels as an int, or a length on paper as text such as "85mm"."""

    @property
    def wanted(self) -> str:
        low, high = _MILLIMETRES
        return f"{PIXELS.low} to {PIXELS.high:,} pixels, or {low} to {high:,} mm written as 85mm, 8.5cm or 3.5in"

    def check(self, value: Any) -> int | str:
        text = str(value).strip().lower()
        if not (found := re.fullmatch(r"([\d.]+) *(mm|cm|in|pt)", text.replace(",", "."))):
            return PIXELS.check(text.removesuffix("px") if isinstance(value, str) else value)
        side = f"{float(found[1]):g}{found[2]}"
        require(_MILLIMETRES[0] <= _inches(side) * _PER_INCH["mm"] <= _MILLIMETRES[1])
        return side


def _inches(side: str) -> float:
    return float(side[:-2]) / _PER_INCH[side[-2:]]


class Caption(Kind):
    @property
    def wanted(self) -> str:
        return "text of up to 300 characters"

    def check(self, value: Any) -> str:
        text = " ".join(str(value).split())
        require(len(text) <= 300)
        return text


class Keywords(Kind):
    @property
    def wanted(self) -> str:
        return "a list of names, such as data,forecast"

    def check(self, value: Any) -> tuple[str, ...]:
        return tuple(re.findall(r"[^,;\s]+", value.lower()) if isinstance(value, str) else map(str, value))

    def text(self, value: Any) -> str:
        return ",".join(value)


@dataclass(frozen=True)
class Page:
    """A view is laid out in screen pixels with the window's own font, and the whole is then scaled to the paper."""

    layout: tuple[float, float]
    inches: tuple[float, float]
    pixels: tuple[int, int]
    font_size: float

    @property
    def millimetres(self) -> tuple[float, ...]:
        return tuple(side * _PER_INCH["mm"] for side in self.inches)

    def taller(self, more: float) -> "Page":
        """By so many pixels of the layout."""
        ratio = 1 + more / self.layout[1]
        layout, inches = ((width, height * ratio) for width, height in (self.layout, self.inches))
        return Page(layout, inches, (self.pixels[0], round(self.pixels[1] * ratio)), self.font_size)

    def check_pixels(self) -> None:
        if max(self.pixels) > PIXELS.high:
            raise ForewaveError(f"A PNG has at most {PIXELS.high:,} pixels a side: lower its dots per inch.", "dpi")


@dataclass(frozen=True)
class Style(Options):
    """What is left out comes from the preset, or else from the view."""

    width: int | str | None = option(
        None, Side(), "Width", "As 85mm, 8.5cm or 3.5in; a bare number is pixels. 1600 pixels if left out.", "Automatic"
    )
    height: int | str | None = option(
        None, Side(), "Height", "As the width. If left out, 900 pixels, or on paper what the graphs need.", "Automatic"
    )
    font_size: float | None = option(
        None, Number(4, 72), "Font size", "The size of the text in points, at the figure's own size.", "Automatic"
    )
    preset: str | None = option(
        None,
        Choice({key: preset.label for key, preset in PRESETS.items()}),
        "Preset",
        "A size and a font size that suit the figure's use.",
        "Screen",
    )
    dpi: int = option(300, Integer(72, 2400), "Dots per inch", "For a PNG whose size is given on paper.")
    title: str | None = option(None, Caption(), "Title", "A title above the figure.", "No title")
    x_title: str | None = option(
        None,
        Caption(),
        "x title",
        "In place of the x axis' title. Its ticks are then in the data's own unit.",
        "Automatic",
    )
    y_title: str | None = option(
        None,
        Caption(),
        "y title",
        "In place of the y axis' title. Its ticks are then in the data's own unit.",
        "Automatic",
    )
    x_min: float | str | None = option(None, Position(), "x from", "The left end: a number or a date.", "Automatic")
    x_max: float | str | None = option(None, Position(), "x to", "The right end: a number or a date.", "Automatic")
    y_min: float | None = option(None, Number(), "y from", "The lower end of the y axis.", "Automatic")
    y_max: float | None = option(None, Number(), "y to", "The upper end of the y axis.", "Automatic")
    legend: bool = option(True, Flag(), "Legend", "Name the curves above the graph.")
    curves: tuple[str, ...] | None = option(
        None, Keywords(), "Curves", "Draw only these, as in data,forecast,interval.", "All"
    )

    def filled(self) -> "Style":
        """With the preset's values for the size that is left out."""
        if not self.preset:
            return self
        preset, names = PRESETS[self.preset], ("width", "height", "font_size")
        return self.changed(**{name: getattr(preset, name) for name in names if getattr(self, name) is None})

    @property
    def is_on_paper(self) -> bool:
        return any(isinstance(side, str) for side in (self.filled().width, self.filled().height))

    @property
    def may_grow(self) -> bool:
        """Whether the height is left to what the view needs."""
        return self.is_on_paper and self.filled().height is None

    def unused(self) -> dict[str, str]:
        return {} if self.is_on_paper else {"dpi": "The size is in pixels."}

    def page(self, font_pixels: float, screen_dpi: float) -> Page:
        """For a window whose font is `font_pixels` high."""
        style = self.filled()
        if self.is_on_paper:
            across, down = (
                _inches(side) if isinstance(side, str) else (side or 0) / self.dpi
                for side in (style.width, style.height)
            )
            inches = across or down * _PRINT_SHAPE, down or across / _PRINT_SHAPE
            pixels = round(inches[0] * self.dpi), round(inches[1] * self.dpi)
            points = style.font_size or _PRINT_FONT
        else:  # more pixels give a finer figure, and not smaller text
            pixels = int(style.width or _USUAL_PIXELS[0]), int(style.height or _USUAL_PIXELS[1])
            natural = max(1.0, math.sqrt(pixels[0] * pixels[1] / _USUAL_AREA))
            dpi = screen_dpi * min(natural, pixels[0] / _USUAL_LEAST[0], pixels[1] / _USUAL_LEAST[1])
            inches = pixels[0] / dpi, pixels[1] / dpi
            points = style.font_size or font_pixels * _PER_INCH["pt"] / screen_dpi
        ems = [side * _PER_INCH["pt"] / points for side in inches]
        if (room := min(have / need for have, need in zip(ems, _LEAST, strict=True))) < 1:
            raise ForewaveError(
                f"Text of {points:g} points leaves no room for the graph. Make the figure larger, "
                f"or the font size {math.floor(10 * points * room) / 10:g} at most.",
                "font_size",
            )
        return Page((ems[0] * font_pixels, ems[1] * font_pixels), inches, pixels, points)


USUAL = Style()


def extension_of(path: str | Path) -> str:
    if (extension := Path(path).suffix.lower()) not in KINDS:
        raise ForewaveError(f"A figure cannot be saved as {Path(path).name}. End its name in .png, .svg or .pdf.")
    return extension
