"""The data sets that come with the program."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.dataset import data_from
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import read_tables
from forewave.resources import resource


@dataclass(frozen=True)
class Sample:
    """`options` suit its `procedure`, and `pick` names its columns. One with no `credit` is simulated."""

    title: str
    file: str
    options: Mapping[str, Any]
    credit: str = ""
    procedure: str = "predict"
    pick: ReadOptions = field(default_factory=ReadOptions)

    @property
    def path(self) -> Path:
        return resource("samples", self.file)

    def table(self) -> Table:
        return replace(read_tables(self.path)[0], name=self.title)


SAMPLES = {
    "three-sinusoids": Sample("Three sinusoids in noise", "three-sinusoids.sig", {"order": range(10, 51)}),
    "ring-down": Sample(
        "Two decaying oscillations", "ring-down.sig", {"algorithm": "data-svd-fwd", "order": 60, "signal": 4}
    ),
    "beam": Sample(
        "A struck beam with three sensors, simulated", "beam.csv", {}, procedure="modes", pick=ReadOptions(y=(2, 3, 4))
    ),
    "fid": Sample("An NMR decay of six lines, simulated", "fid.csv", {"n": 768}),
    "coloured-noise": Sample("Coloured noise, AR(2)", "coloured-noise.sig", {"order": 2, "n": 40}),
    "damaged-melody": Sample(
        "A synthetic melody with clicks, drop-outs and clipping",
        "damaged-melody.wav",
        {"clicks": True, "dropouts": True, "clipping": True},
        procedure="repair",
    ),
    "sunspots": Sample(
        "Yearly sunspot numbers, 1700–2008",
        "sunspots.csv",
        {"order": 9, "n": 33},
        "National Geophysical Data Center (NOAA). Public domain; copied from statsmodels.",
    ),
    "ice-cream": Sample(
        "Monthly sales, weather and promotions, simulated",
        "ice-cream.csv",
        {},
        procedure="auto",
        pick=ReadOptions(y="Sales", regressors=("Temperature", "Promotion")),
    ),
    "co2": Sample(
        "Weekly CO2 at Mauna Loa, 1958–2001",
        "co2.csv",
        {"order": 110, "n": 260, "steps": ["detrend:quadratic"]},
        "C. D. Keeling and T. P. Whorf (2004), Carbon Dioxide Information Analysis Center, "
        "Oak Ridge National Laboratory. Public domain; copied from statsmodels.",
    ),
    "motor": Sample(
        "A motor's speed and its drive, simulated",
        "motor.csv",
        {"holdout": 300},
        procedure="system",
        pick=ReadOptions(y=3, regressors=2),
    ),
}


def sample_named(name: str) -> Sample:
    if name not in SAMPLES:
        raise ForewaveError(f"There is no sample {name!r}. The samples are {', '.join(SAMPLES)}.", "sample")
    return SAMPLES[name]


def sample(name: str) -> Series | Dataset:
    """Load one of the data sets that come with the program.

    Parameters
    ----------
    name : str
        Such as "sunspots", "co2" or "three-sinusoids". A wrong name gets the list of all.

    Returns
    -------
    Series or Dataset
        As `read` would give it.

    Examples
    --------
    >>> import forewave as fw
    >>> len(fw.sample("sunspots"))
    309
    """
    found = sample_named(name)
    return data_from(found.table(), found.pick)
