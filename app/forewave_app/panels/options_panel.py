"""The side panel: the switch between procedures, the options of the one in use, and its scores."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QTabBar, QWidget

from forewave.errors import ForewaveError
from forewave.options.declarations import Option, Options
from forewave.procedures import PROCEDURES
from forewave.settings import Settings
from forewave_app.analysis import Analysis
from forewave_app.forms.ar_fields import NoiseField
from forewave_app.forms.fields import Field, field_for
from forewave_app.forms.form import Form
from forewave_app.page import ADVANCED, Page
from forewave_app.panels.columns import Columns
from forewave_app.panels.readouts import Readouts
from forewave_app.panels.steps import StepList
from forewave_app.theme import PANEL_WIDTH, SPACE, icon
from forewave_app.views.catalog import PAGES
from forewave_app.widgets import Text, column, divider, holding, row, tool_button


class OptionsPanel(QWidget):
    view_wanted = Signal(str)

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._document = analysis, analysis.document
        self.tabs = QTabBar(drawBase=False, usesScrollButtons=False)
        self.tabs.setObjectName("switch")
        self.tabs.setAccessibleName("Procedure")
        for keyword in PAGES:
            self.tabs.setTabToolTip(self.tabs.addTab(PROCEDURES[keyword].title), PROCEDURES[keyword].summary)
        self.tabs.currentChanged.connect(lambda i: self._document.set_options({"procedure": list(PAGES)[i]}))

        self.columns, self.readouts, self.local_options = Columns(analysis), Readouts(), StepList(analysis)
        self._usual, self._rare = column(), column()
        self._shown = ""
        self._forms: dict[str, list[Form]] = {}
        self._sheets: dict[str, list[QWidget]] = {}
        self.fold = tool_button("right", "Show or hide the rarer options", ADVANCED)
        self.fold.setProperty("tone", "heading")
        self.fold.setCheckable(True)
        self._advanced = holding(self._rare)
        self.fold.toggled.connect(self._unfold)
        self._unfold(False)

        parts = self.columns, self._usual, self.local_options, self.fold, self._advanced
        groups = column(*parts, None, spacing=SPACE // 2)
        groups.setContentsMargins(SPACE + 4, SPACE // 2, SPACE, 0)
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setWidget(holding(groups))
        switch = row(self.tabs, margin=SPACE * 3 // 4)
        self.setLayout(column(switch, self.scroll_area, divider(), self.readouts, spacing=0))

        self._document.refused.connect(self._explain)
        analysis.changed.connect(self._display)
        self._display()

    @property
    def forms(self) -> list[Form]:
        """Those of the active procedure, from the top."""
        return self._forms[self._document.project.active]

    def field(self, name: str) -> Any:
        return next(form.fields[name] for form in self.forms if name in form.fields)

    def _edit(self, changes: dict[str, Any], continues: bool) -> None:
        """n grows with a long hold-out, so that all of it is scored, unless the user has set n to something else."""
        settings = self._document.project.settings
        has_n = any("n" in form.fields for form in self.forms) and "n" not in settings.unused()
        if (
            "holdout" in changes
            and has_n
            and (outcome := self._analysis.outcome)
            and settings.n in (None, settings.holdout)
        ):
            longer = 5 * changes["holdout"] > len(outcome.data)  # than the usual n, a quarter of the rest
            changes = changes | {"n": changes["holdout"] if longer else None}
        self._document.set_options(changes, continues)

    def _field(self, page: Page, option: Option) -> Field:
        field = page.field(option) or (NoiseField(option) if option.name == "snr" else field_for(option))
        field.is_length = option.name in page.lengths
        field.view_wanted.connect(self.view_wanted)
        return field

    def _add_forms(self, keyword: str, page: Page, settings: Options) -> None:
        usual, rare = column(spacing=SPACE // 2), column()
        self._forms[keyword] = []
        for title, names in _grouped(page, settings).items():
            form = Form(settings, names, partial(self._field, page))
            form.edited.connect(self._edit)
            for grid in (form.grid, self.columns.grid):
                grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Known inputs "))
            self._forms[keyword].append(form)
            if title != ADVANCED:
                usual.addSpacing(SPACE // 2)
                usual.addWidget(Text(title, "heading"))
            (rare if title == ADVANCED else usual).addWidget(form)
        self._sheets[keyword] = [holding(usual), holding(rare)]
        for box, sheet in zip((self._usual, self._rare), self._sheets[keyword], strict=True):
            box.addWidget(sheet)

    def _display(self) -> None:
        project, analysis, outcome = self._document.project, self._analysis, self._analysis.outcome
        if project.active not in self._forms:
            self._add_forms(project.active, analysis.page, project.settings)
        if self._shown != project.active:
            self._switch_to(project.active)
        for form in self.forms:
            for field in form.fields.values():
                field.axis = outcome.data.axis if outcome else None
                field.is_complex = outcome is not None and outcome.data.y.dtype.kind == "c"
            form.display(project.settings, outcome.resolved if outcome else {})
        self.columns.display(project)
        self.readouts.display(outcome.readouts if outcome and not analysis.problem else None)
        self.readouts.setEnabled(analysis.current is not None)
        if analysis.problem:
            self._explain(analysis.problem)

    def _switch_to(self, active: str) -> None:
        self._shown = active
        self.tabs.blockSignals(True)
        for index, (keyword, page) in enumerate(PAGES.items()):
            self.tabs.setTabVisible(index, page.listed or keyword == active)
        self.tabs.setCurrentIndex(list(PAGES).index(active))
        self.tabs.blockSignals(False)
        for keyword, sheets in self._sheets.items():
            for sheet in sheets:
                sheet.setVisible(keyword == active)
        self.fold.setVisible(self._sheets[active][1].findChild(Form) is not None)
        self.readouts.display(())
        shown = [self.tabs.tabText(index) for index in range(self.tabs.count()) if self.tabs.isTabVisible(index)]
        switch = sum(self.fontMetrics().horizontalAdvance(title) + 2 * SPACE for title in shown) + 3 * SPACE // 2
        self.setFixedWidth(max(PANEL_WIDTH, 42 * self.fontMetrics().averageCharWidth(), switch))

    def _explain(self, error: ForewaveError) -> None:
        for form in self.forms:
            if form.show_problem(error) and self._advanced.isAncestorOf(form):
                self.fold.setChecked(True)

    def _unfold(self, shown: bool) -> None:
        self._advanced.setVisible(shown)
        self.fold.setIcon(icon("down" if shown else "right"))


def _grouped(page: Page, settings: Options) -> dict[str, list[str]]:
    """The names of the options under each heading that has any."""
    groups = {title: [name for name in names if name in settings.options()] for title, names in page.groups.items()}
    placed = {*Settings.options(), *page.elsewhere}.union(*groups.values())
    next(iter(groups.values())).extend(name for name in settings.options() if name not in placed)
    return {title: names for title, names in groups.items() if names}
