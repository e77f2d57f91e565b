"""The side panel: a tab for each procedure, its options in groups, and the scores."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QTabBar, QWidget

from forewave.errors import ForewaveError
from forewave.options.declarations import Option
from forewave.procedures import PROCEDURES
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.settings import Settings
from forewave_app.analysis import Analysis
from forewave_app.forms.ar_fields import NoiseField, SignalField, SweepField
from forewave_app.forms.fields import Field, field_for
from forewave_app.forms.form import Form
from forewave_app.panels.columns import Columns
from forewave_app.panels.readouts import Readouts
from forewave_app.panels.steps import StepList
from forewave_app.theme import PANEL_WIDTH, SPACE, icon
from forewave_app.widgets import Text, column, holding, tool_button

_RANGE = ("x_start", "x_end", "holdout")
_FORECAST = ("n", "direction", "snr")
_ADVANCED = ("level", "seed", "constant", "lags", "starts")
_ELSEWHERE = ("steps", "u")


class OptionsPanel(QWidget):
    pick_signal = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._document = analysis, analysis.document
        self._grown_n: int | None = None
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setAccessibleName("Procedure")
        for procedure in PROCEDURES.values():
            self.tabs.setTabToolTip(self.tabs.addTab(procedure.title), procedure.summary)
        self.tabs.currentChanged.connect(lambda i: self._document.set_options({"procedure": list(PROCEDURES)[i]}))

        self.columns, self.readouts = Columns(analysis), Readouts()
        self._models, self._extras = column(), column()
        self._own: dict[str, tuple[Form, Form]] = {}
        self._shared = [self._form(_RANGE), self._form(_FORECAST)]
        self.fold = tool_button("right", "Show or hide the rarer options", "Advanced")
        self.fold.setProperty("tone", "heading")
        self.fold.setCheckable(True)
        self._advanced = holding(self._extras)
        self.fold.toggled.connect(self._unfold)
        self._unfold(False)
        self.local_options = StepList(analysis)

        self.groups = column(self.columns, spacing=SPACE // 2)
        for title, content in (
            ("Model", holding(self._models)),
            ("Range", self._shared[0]),
            ("Forecast", self._shared[1]),
        ):
            self.groups.addSpacing(SPACE // 2)
            self.groups.addWidget(Text(title, "heading"))
            self.groups.addWidget(content)
        self.groups.addLayout(column(self.local_options, self.fold, self._advanced, None, spacing=SPACE // 2))
        self.groups.setContentsMargins(SPACE + 4, SPACE, SPACE, 0)
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setWidget(holding(self.groups))
        rule = QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)
        self.setLayout(column(self.tabs, self.scroll_area, rule, self.readouts, spacing=0))
        self.setFixedWidth(max(PANEL_WIDTH, 42 * self.fontMetrics().averageCharWidth()))

        self._document.changed.connect(self._display)
        self._document.refused.connect(self._explain)
        analysis.changed.connect(self._display)
        self._display()

    @property
    def forms(self) -> list[Form]:
        """Those of the active procedure, from the top."""
        model, advanced = self._own[self._document.project.active]
        return [model, *self._shared, advanced]

    def field(self, name: str) -> Any:
        return next(form.fields[name] for form in self.forms if name in form.fields)

    def _form(self, names: Any) -> Form:
        form = Form(self._document.project.settings, names, self._field)
        form.edited.connect(self._edit)
        for grid in (form.grid, self.columns.grid):
            grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Signal space "))
        return form

    def _edit(self, changes: dict[str, Any], continues: bool) -> None:
        """n grows with a long hold-out, so that all of it is scored, until the user sets n."""
        settings, result = self._document.project.settings, self._analysis.result
        if "n" in changes:
            self._grown_n = None
        elif "holdout" in changes and result and settings.n in (None, self._grown_n) and "n" not in settings.unused():
            count = len(result.prepared.data) + result.settings.holdout
            self._grown_n = changes["holdout"] if 5 * changes["holdout"] > count else None
            changes = changes | {"n": self._grown_n}
        self._document.set_options(changes, continues)

    def _field(self, option: Option) -> Field:
        if option.name == "signal":
            field = SignalField(option)
            field.pick.connect(self.pick_signal)
            return field
        if option.name == "taps" or (option.name == "order" and self._document.project.active == "predict"):
            return SweepField(option)
        return NoiseField(option) if option.name == "snr" else field_for(option)

    def _add_forms(self, settings: Procedure) -> None:
        own = [name for name in settings.options() if name not in (*Settings.options(), *_ADVANCED, *_ELSEWHERE)]
        model, advanced = self._form(own), self._form([name for name in _ADVANCED if name in settings.options()])
        self._models.addWidget(model)
        self._extras.addWidget(advanced)
        self._own[settings.keyword] = model, advanced

    def _display(self) -> None:
        project, analysis = self._document.project, self._analysis
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(list(PROCEDURES).index(project.active))
        self.tabs.blockSignals(False)
        if project.active not in self._own:
            self._add_forms(project.settings)
        for keyword, forms in self._own.items():
            for form in forms:
                form.setVisible(keyword == project.active)
        result = (
            analysis.result if analysis.result and type(analysis.result.settings) is type(project.settings) else None
        )
        resolved = _resolved(result) if result else {}
        for form in self.forms:
            form.display(project.settings, resolved)
        self.columns.display(project)
        self.readouts.display(None if analysis.problem else result)
        self.readouts.setEnabled(analysis.current is not None)
        if analysis.problem:
            self._explain(analysis.problem)

    def _explain(self, error: ForewaveError) -> None:
        for form in self.forms:
            if form.show_problem(error) and form is self.forms[-1]:
                self.fold.setChecked(True)

    def _unfold(self, shown: bool) -> None:
        self._advanced.setVisible(shown)
        self.fold.setIcon(icon("down" if shown else "right"))


def _resolved(result: Result) -> dict[str, Any]:
    """What was used for the options that were left out."""
    model = result.blend.models[-1]
    order, taps = getattr(model, "order", None), getattr(model, "taps", None)
    return {
        "n": result.n,
        "order": (order,) if isinstance(order, int) else order,
        "taps": None if taps is None else (len(taps),),
        "signal": result.subspace and result.subspace.signal,
        "period": getattr(result, "period", None),
    }
