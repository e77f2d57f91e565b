"""Repair: gaps, marked spans, drop-outs, clicks and clipping are filled, and every other sample is kept."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats import sound
from forewave.io.infer.memory import as_dataset, as_table
from forewave.io.infer.pick import ReadOptions
from forewave.linalg.threads import one_thread
from forewave.notes import Note, Remedy
from forewave.options import kinds
from forewave.options.declarations import option
from forewave.procedures.api import Data, Position, declared, given
from forewave.procedures.procedure import Procedure
from forewave.procedures.repair_result import NOUNS, Patch, RepairResult
from forewave.procedures.repair_source import Source, every_channel, read_channels
from forewave.restoration.restore import Damage, restore
from forewave.restoration.runs import lengths, rows_of
from forewave.settings import Settings
from forewave.transforms.segment import between, segment
from forewave.wording import counted, listed

Span = tuple[float | str, float | str]

# Sensitivities, and how many SDs a click or a drop-out must stand out at each.
_SENSITIVITIES, _THRESHOLDS = (1, 50, 100), (25.0, 5.0, 3.0)
_SUSPECT = 0.02  # a larger share of clicks is likelier the signal's own


class Spans(kinds.Kind):
    """Pairs of x values, as in "1.00:1.03; 2.5:2.6". Times have colons too, so a second date is known by its year."""

    repeats = True

    @property
    def wanted(self) -> str:
        return "pairs of x values, first and last, such as 1.00:1.03 or 2024-01-05:2024-01-07"

    def check(self, value: Any) -> tuple[Span, ...]:
        pairs = []
        for item in [value] if isinstance(value, str) else () if value is None else value:
            if isinstance(item, str):
                colon = r":\s*(?=\d{4}-\d\d)" if re.search(r"\d{4}-\d\d", item) else ":"
                pairs += [re.split(colon, part) for part in re.split("[;,]", item) if part.strip()]
            else:
                pairs.append(item)
        position = kinds.Position().check
        return tuple((position(first), position(last)) for first, last in pairs)

    def text(self, value: Any) -> str:
        return "; ".join(":".join(map(kinds.Position().text, span)) for span in value)


@dataclass(frozen=True, kw_only=True)
class Repair(Procedure):
    keyword = "repair"
    title = "Repair"
    summary = "Fill gaps and marked spans, and mend drop-outs, clicks and clipping."
    gives = "record"
    omits = tuple(name for name in Settings.options() if name not in ("x_start", "x_end", "level"))

    spans: tuple[Span, ...] = option(
        (), Spans(), "Spans", "Stretches to fill anew, each from its first x to its last, as in 1.00:1.03."
    )
    dropouts: bool = option(False, kinds.Flag(), "Drop-outs", "Find runs of zeros or of a stuck value, and fill them.")
    clicks: bool = option(False, kinds.Flag(), "Clicks", "Find clicks and spikes of up to 32 samples, and fill them.")
    clipping: bool = option(False, kinds.Flag(), "Clipping", "Restore the peaks that were cut off at a level.")
    sensitivity: int = option(
        50,
        kinds.Integer(1, 100),
        "Sensitivity",
        "Higher finds fainter clicks and shorter drop-outs, and more false ones.",
    )
    skips: tuple[Span, ...] = option((), Spans(), "Skip", "A repair that touches one of these stretches is not made.")
    peaks: str = option(
        "float",
        kinds.Choice({"float": "Floating point", "lower": "Lower the gain"}),
        "High peaks",
        "If a restored peak passes a sound file's full scale: save in floating point, or lower the gain of it all.",
    )

    def unused(self) -> dict[str, str]:
        unused = dict.fromkeys(self.omits, "Repair makes no forecast.")
        if not (self.clicks or self.dropouts):
            unused["sensitivity"] = "It applies to clicks and drop-outs."
        if not self.clipping:
            unused["peaks"] = "It applies to clipping."
        return unused

    def columns(self, table: Table, pick: ReadOptions) -> ReadOptions:
        return every_channel(table, pick)

    def run(self, data: Dataset) -> RepairResult:
        return self._result(*self._found(data, None))

    def run_on(self, table: Table, pick: ReadOptions, other: Table | None = None) -> RepairResult:
        if other is not None:
            raise ForewaveError("Repair fits its models beside each gap, so it has none to apply. Repair that file.")
        return self._result(*_found_in(table, pick, replace(self, skips=(), peaks="float", level=95.0)))

    def _found(self, data: Dataset, source: Source | None) -> tuple[Dataset, Source | None, list[Patch], bool]:
        """All that is slow, and does not depend on which repairs are skipped."""
        if is_complex := any(np.iscomplexobj(channel.y) for channel in data.channels):
            data = _in_real_parts(data)
        first, stop = 0, len(data)
        if (self.x_start, self.x_end) != (None, None):
            segment(data.series, self.x_start, self.x_end)  # which refuses an empty range
            first, stop = between(data.axis, self.x_start, self.x_end)
        spans = [(max(a - first, 0), max(b - first, 0)) for a, b in span_rows(data.axis, self.spans, "spans")]
        with one_thread():
            patches = [self._patch(each.y[first:stop], first, spans, each.encoding) for each in data.channels]
        return data, source, patches, is_complex

    def _patch(self, y: Floats, first: int, spans: list[tuple[int, int]], encoding: str) -> Patch:
        threshold = float(np.exp(np.interp(self.sensitivity, _SENSITIVITIES, np.log(_THRESHOLDS))))
        found = restore(
            y, spans, clicks=self.clicks, clipped=self.clipping, dropouts=self.dropouts, threshold=threshold
        )
        values, shift = found.y[rows_of(found.runs)], np.array([first, first, 0])
        # The samples that a recording lost lay within its full scale, unless they were clipped.
        within = np.repeat(found.runs[:, 2] != Damage.CLIPPING, lengths(found.runs))
        values[within] = np.clip(values[within], *sound.full_scale(encoding))
        return Patch(found.runs + shift, values, found.left + shift, np.ones(len(found.runs), bool))

    def _result(self, data: Dataset, source: Source | None, patches: list[Patch], is_complex: bool) -> RepairResult:
        for start, stop in span_rows(data.axis, self.skips, "skips"):
            patches = [replace(p, used=p.used & ((p.runs[:, 1] <= start) | (p.runs[:, 0] >= stop))) for p in patches]
        kinds = Counter(np.concatenate([patch.runs[patch.used, 2] for patch in patches]).tolist())
        what = [counted(kinds[damage], noun) for damage, noun in NOUNS.items() if kinds[damage]]
        result = RepairResult(
            settings=self,
            title=f"Repaired {listed(what)}" if what else "Nothing was repaired",
            notes=tuple(note for note in data.notes if note.kind != "possible-regressors"),  # advice for a forecast
            data=data,
            patches=tuple(patches),
            source=source,
            is_complex=is_complex,
            lowers_gain=self.peaks == "lower",
        )
        return result.noted(*_left(result), *self._remarks(result))

    def _remarks(self, result: RepairResult) -> Iterable[Note]:
        runs = np.concatenate([patch.runs for patch in result.patches])
        if not (len(runs) or self.clicks or self.dropouts or self.clipping or any(_left(result))):
            remedy = Remedy("Find damage", clicks=True, dropouts=True, clipping=True)
            yield Note(
                "No value is missing. Mark a span, or look for clicks, drop-outs or clipping.", "whole", remedy=remedy
            )
        share = lengths(runs[runs[:, 2] == Damage.CLICK]).sum() / (len(result.data) * len(result.patches))
        if share > _SUSPECT:
            text = f"{share:.0%} of the samples were taken for clicks. Check that they are not the signal's own peaks."
            yield Note(text, "many-clicks", "warning", Remedy("Find fewer", sensitivity=max(1, self.sensitivity - 20)))
        if result.overload > 1:
            gain = f"{20 * np.log10(result.overload):.2g} dB"
            if self.peaks == "lower":
                text = f"Every sample is saved {gain} lower, so that the restored peaks fit the file's own depth."
                yield Note(text, "peaks", remedy=Remedy("Use floating point", peaks="float"))
            else:
                text = (
                    f"Restored peaks pass full scale by {gain}, so sound is saved as WAV in floating point. "
                    "To keep the file's own depth at a lower gain, set peaks to lower."
                )
                yield Note(text, "peaks", "warning", Remedy("Lower the gain", peaks="lower"))


@lru_cache(maxsize=1)
def _found_in(table: Table, pick: ReadOptions, settings: Repair) -> tuple[Dataset, Source | None, list[Patch], bool]:
    """Kept, so that unticking a repair in a long recording is instant."""
    return settings._found(*read_channels(table, settings.columns(table, pick)))


def _in_real_parts(data: Dataset) -> Dataset:
    parts = [
        replace(channel, name=part.name, y=np.where(np.isnan(channel.y), np.nan, part.values))
        for channel in data.channels
        for part in Column(channel.name, channel.y.astype(complex)).real_parts()
    ]
    return Dataset(tuple(parts))


def span_rows(axis: Axis, spans: Iterable[Span], option: str) -> list[tuple[int, int]]:
    """The bounds of each span's slice."""
    found = []
    for span in spans:
        words = Spans().text([span])
        if axis.number(span[0], option) > axis.number(span[1], option):
            raise ForewaveError(f"The span {words} ends before it starts: swap its ends.", option)
        found.append(bounds := between(axis, *span))
        if bounds[0] == bounds[1]:
            raise ForewaveError(
                f"The span {words} holds no sample. x runs from {axis.text(0)} to {axis.text(-1)}.", option
            )
    return found


def _left(result: RepairResult) -> Iterable[Note]:
    for channel, patch in zip(result.data.channels, result.patches, strict=True):
        if len(patch.left):
            start, stop, damage = patch.left[lengths(patch.left).argmax()].tolist()
            where = f"from {result.axis.text(start)} to {result.axis.text(stop - 1)}"
            what = f"the {NOUNS[Damage(damage)]} of {counted(stop - start, 'sample')} {where}"
            more = f", and {len(patch.left) - 1:,} more" * (len(patch.left) > 1)
            text = f"Too little is known to fill {what}{more}, in {channel.name}. Nothing was changed there."
            yield Note(text, "gap-left", "warning")


@declared(Repair)
def repair(
    data: Data,
    *,
    spans: Iterable[tuple[Position, Position]] | str = (),
    dropouts: bool = False,
    clicks: bool = False,
    clipping: bool = False,
    sensitivity: int = 50,
    skips: Iterable[tuple[Position, Position]] | str = (),
    peaks: Literal["float", "lower"] = "float",
    x_start: Position = None,
    x_end: Position = None,
    level: float = 95.0,
) -> RepairResult:
    """Fill missing values and marked spans, and on request drop-outs, clicks and clipping, by linear prediction.

    Parameters
    ----------
    data : array_like, pandas.Series, pandas.DataFrame, Series or Dataset
        Evenly sampled values, of shape (N,) or (N, channels). NaN is a gap. Without an index, x is 0, 1, 2, ...
    {parameters}

    Returns
    -------
    RepairResult
        `y` is the whole signal, `repaired` marks the samples that changed, and `lower` and `upper` are their interval.
        All other samples come back bit for bit. A gap that cannot be filled is left, and named in `notes`.

    Examples
    --------
    >>> import numpy as np, forewave as fw
    >>> y = np.sin(np.arange(200) / 5)
    >>> y[90:110] = np.nan
    >>> result = fw.repair(y)
    >>> int(result.repaired.sum()), bool(np.allclose(result.y, np.sin(np.arange(200) / 5)))
    (20, True)
    """
    settings = Repair(**given(repair, locals()))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame) and len(data.select_dtypes("number").columns) < data.shape[1]:
        result = settings.run_on(*as_table(data))
    else:
        result = replace(settings.run(as_dataset(data)), is_matrix=isinstance(data, np.ndarray) and data.ndim == 2)
    return result.noted(*settings.ignored())
