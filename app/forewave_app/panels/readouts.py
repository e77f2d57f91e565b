"""r2 and the hold-out error, in large figures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from forewave.models.ar.model import ArAverage
from forewave.result import Result
from forewave_app.theme import SPACE
from forewave_app.widgets import Text

_GOOD_FIT = 0.95


class Readouts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.r2, self.rmse = Text("–"), Text("–")
        self.r2_remark, self.rmse_remark = Text(tone="muted", wrap=True), Text(tone="muted", wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(SPACE + 4, SPACE, SPACE, SPACE)
        grid.setVerticalSpacing(0)
        parts = (("r² of the fit", self.r2, self.r2_remark), ("Hold-out RMSE", self.rmse, self.rmse_remark))
        for place, (title, figure, remark) in enumerate(parts):
            figure.setProperty("figure", True)
            figure.setAccessibleName(title)
            remark.setAlignment(Qt.AlignmentFlag.AlignTop)
            remark.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
            for line, widget in enumerate((Text(title, "heading"), figure, remark)):
                grid.addWidget(widget, line, place)
            grid.setColumnStretch(place, 4 + place)

    def display(self, result: Result | None) -> None:
        r2, held = (result.r2, result.held_out) if result else (None, None)
        low = r2 is not None and r2 < _GOOD_FIT
        self.r2.setText("–" if r2 is None else f"{r2:.4f}" if r2 > -100 else f"{r2:.2g}")
        self.r2.set_tone("warning" if low else "")
        remarks = ["Below 0.95"] * low + ["Means less under Bwd"] * bool(
            result and result.backward and isinstance(result.blend, ArAverage)
        )
        self.r2_remark.setText("Constant data" if result and r2 is None else ". ".join(remarks))
        self.r2.setToolTip("Good predictions need 0.95 or more. A trend makes any r² look good, so hold data out too.")

        self.rmse.setText(f"{held.rmse:.4g}" if held else "–")
        ratio = held and held.naive_ratio
        self.rmse.set_tone("warning" if ratio and ratio > 1 else "")
        if held:
            against = "" if ratio is None else f"\n{ratio:.3g} × naive"
            self.rmse_remark.setText(f"MAE {held.mae:.4g}{against}")
        else:
            self.rmse_remark.setText("Hold out points, or drag a handle" if result else "")
        count = f" over {held.count:,} points" if held else ""
        self.rmse.setToolTip(f"The error{count} that the model did not see. The naive forecast repeats the last value.")
