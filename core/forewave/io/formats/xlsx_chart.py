"""A native Excel chart of a forecast's table, which follows the cells when they are edited."""

from typing import Any

import numpy as np
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.utils import get_column_letter

from forewave.data.table import Table
from forewave.io.formats.serial import to_serial
from forewave.io.formats.sheet import Sheet, printable

_POINT = 12_700  # English Metric Units
_PENS = {  # colour, width in points, dashes
    "actual": ("30353F", 1.25, "solid"),
    "forecast": ("1F63D6", 2.0, "solid"),
    "lower": ("8FB1EA", 1.0, "sysDash"),
    "upper": ("8FB1EA", 1.0, "sysDash"),
}
_DATE_TICKS = ("General", "yyyy-mm-dd", "yyyy-mm-dd hh:mm", "hh:mm:ss.000")
_HISTORY = 4  # times the length of the forecast
_ROWS = 500, 10_000  # the least history, if there is that much, and the most rows: more would make Excel slow


def add_chart(page: Any, sheet: Sheet) -> None:
    """Actual values, forecast and band against the first column, beside the table."""
    table, style, rows = sheet.table, sheet.styles[0], _rows_in_sight(sheet.table)
    drawn = [(number, column) for number, column in enumerate(table.columns, 1) if column.role in _PENS]
    if not (drawn and rows):
        return

    def cells(number: int) -> Any:
        return Reference(page, number, rows.start + 2, number, rows.stop + 1)

    chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    for number, column in drawn:
        colour, width, dashes = _PENS[column.role]
        series = Series(cells(number), cells(1))
        series.tx = SeriesLabel(v=printable(column.name))
        series.smooth, series.marker.symbol = False, "none"
        series.graphicalProperties = _line(colour, width, dashes)
        chart.series.append(series)
    across = table.columns[0]
    if style or not across.is_dates:  # dates before 1900 are text, which Excel counts from 1
        ends = across.values[[rows[0], rows[-1]]]
        low, high = sorted((to_serial(ends) if style else ends).tolist())
        if low < high:
            chart.x_axis.scaling.min, chart.x_axis.scaling.max = low, high
    name, unit = table.name, drawn[0][1].unit
    for axis, title in ((chart.x_axis, across.heading), (chart.y_axis, f"{name} ({unit})" if unit else name)):
        axis.title = printable(title).strip() or " "
        axis.title.overlay = axis.delete = False
        axis.crosses, axis.majorTickMark = "min", "out"
        axis.graphicalProperties = _line("9AA2B0")
    chart.x_axis.number_format = _DATE_TICKS[style]
    chart.x_axis.majorGridlines = None
    chart.y_axis.majorGridlines.spPr = _line("E4E7EC")
    chart.legend.position, chart.legend.overlay = "t", False
    chart.roundedCorners = False
    chart.width, chart.height = 22, 11  # centimetres
    page.sheet_properties.pageSetUpPr.fitToPage = True  # so that printing does not cut the chart in two
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
    page.add_chart(chart, f"{get_column_letter(len(table.columns) + 2)}2")


def _line(colour: str, points: float = 0.75, dashes: str = "solid") -> Any:
    return GraphicalProperties(ln=LineProperties(solidFill=colour, w=round(points * _POINT), prstDash=dashes))


def _rows_in_sight(table: Table) -> range:
    """The forecast's nearest rows, and enough of the data beside them that it still has room to be read."""
    forecast = next((column.values for column in table.columns if column.role == "forecast"), np.zeros(0))
    predicted = np.flatnonzero(np.isfinite(forecast))
    if not len(predicted):
        return range(min(len(table), _ROWS[1]))
    ahead = min(len(predicted), _ROWS[1] // (1 + _HISTORY))
    behind = max(_ROWS[0], _HISTORY * ahead)
    if predicted[0] == 0 and predicted[-1] < len(table) - 1:  # a forecast into the past
        return range(predicted[-1] + 1 - ahead, min(len(table), predicted[-1] + 1 + behind))
    return range(max(0, predicted[0] - behind), predicted[0] + ahead)
