"""The Automation dialog: the window's settings, applied to many data sets."""

import threading
from collections import deque
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QMessageBox, QProgressBar, QPushButton, QScrollArea

from forewave.automation.child import cause_of
from forewave.automation.outcome import Batch, Outcome
from forewave.automation.run import Plan, Run
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.wording import counted, listed
from forewave_app.dialogs.automation_results import Results
from forewave_app.dialogs.automation_setup import Setup
from forewave_app.report import settings_lines
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column, row
from forewave_app.window import Window

_FRAME = 100  # ms
_NAMED = 5  # files in a question


class _Job:
    """What the run's thread leaves for the dialog to fetch. It touches no Qt object, so it may outlive them."""

    def __init__(self, plan: Plan) -> None:
        self.run = Run(plan, self._arrive)
        self.arrived: deque[Outcome] = deque()
        self.newest: tuple[Outcome, Series | None] | None = None
        self.batch: Batch | None = None
        self.problem = ""
        self.ended = threading.Event()

    def work(self) -> None:
        try:
            self.batch = self.run.go() if self.run.unsaved is None else self.run.save_again()
        except Exception as error:
            self.problem = cause_of(error)
        finally:
            self.ended.set()

    def again(self) -> "_Job":
        self.batch, self.problem = None, ""
        self.ended.clear()
        return self

    def _arrive(self, outcome: Outcome, data: Series | None) -> None:
        if not outcome.error:
            self.newest = outcome, data
        self.arrived.append(outcome)


class AutomationDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Automation")
        self.setAcceptDrops(True)
        self._window = window
        self.job: _Job | None = None
        self._unsaved: _Job | None = None
        self.recipe = Text(tone="muted", wrap=True)
        self.setup, self.results = Setup(window.document.project), Results()
        self.status = Text(wrap=True)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(24 * SPACE, SPACE)
        self.start, self.cancel = QPushButton("&Run", default=True), QPushButton("Cancel", autoDefault=False)
        self.cancel.setToolTip("Stop, and save the data sets that are finished. While they are saved, stop that too.")
        self.save = QPushButton("&Save Again", autoDefault=False)
        self.save.setToolTip("Write the last run's files, with no new fit.")
        self.save.clicked.connect(lambda: self._unsaved and self._submit(self._unsaved.again()))
        close = QPushButton("Close", autoDefault=False)
        self.start.clicked.connect(self._ask_to_start)
        self.cancel.clicked.connect(self._cancel)
        close.clicked.connect(self.reject)
        self.rejected.connect(self.stop)

        side = QScrollArea(widgetResizable=True)
        side.setFrameShape(QFrame.Shape.NoFrame)
        side.setWidget(self.setup)
        side.setFixedWidth(self.setup.minimumSizeHint().width() + 5 * SPACE)
        middle, bottom = (
            row(side, self.results, spacing=2 * SPACE),
            row(self.status, self.bar, self.save, self.start, self.cancel, close),
        )
        whole = column(self.recipe, middle, bottom, margin=3 * SPACE // 2)
        whole.setStretch(1, 1)
        bottom.setStretch(0, 1)
        self.setLayout(whole)
        self.resize(1080, 680)
        self.addAction(window.commands["reset"])

        self._timer = QTimer(self, interval=_FRAME)
        self._timer.timeout.connect(self._follow)
        window.document.changed.connect(self._show_state)
        if app := QApplication.instance():
            app.aboutToQuit.connect(self._finish)
        self._show_state()

    def stop(self) -> None:
        self._window.runner.drop(self.job)

    def _cancel(self) -> None:
        if self.job:
            self.job.run.abandon_saving()
        self.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.job and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.setup.add([url.toLocalFile() for url in event.mimeData().urls()])

    def _ask_to_start(self) -> None:
        self.start.setFocus()  # which takes in a half-typed option
        state = self._window.document.state
        in_use = [Path(path) for path in (state.path, state.source and state.source.path) if path]
        try:
            plan = self.setup.plan(state.project, in_use)
            plan.check()
        except ForewaveError as error:
            self._say(str(error), "error")
            return
        if not (taken := [path.name for path in plan.targets if path.exists()]):
            self._begin(plan)
            return
        buttons = QMessageBox.StandardButton
        question = f"Replace {counted(len(taken), 'file') if len(taken) > _NAMED else listed(taken)}?"
        box = QMessageBox(QMessageBox.Icon.Question, "Automation", question, buttons.Yes | buttons.No, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(buttons.No)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.button(buttons.Yes).clicked.connect(lambda: self._begin(plan))
        box.open()

    def _begin(self, plan: Plan) -> None:
        self.results.summary.set([])
        self._submit(_Job(plan))

    def _submit(self, job: _Job) -> None:
        self.job, self._unsaved = job, None
        # As one of the runner's jobs it is stopped by Reset, by the window's Cancel and by closing the window.
        self._window.runner.submit(job, "Automation", job.work, lambda _: None)
        self._timer.start()
        self._show_state()
        self._follow()

    def _follow(self) -> None:
        if not (job := self.job):
            return
        ended = job.ended.is_set()
        if arrived := [job.arrived.popleft() for _ in range(len(job.arrived))]:
            self.results.add(arrived, job.newest)
        self.bar.setRange(0, 1000 if job.run.total or job.run.is_saving else 0)
        self.bar.setValue(round(1000 * job.run.fraction))
        self._say(job.run.status)
        if ended:
            self._conclude(job)

    def _conclude(self, job: _Job) -> None:
        self.job, self._unsaved = None, None if job.run.unsaved is None else job
        self._timer.stop()
        self._show_state()
        if job.batch is None:
            self._say(job.problem, "error")
            if not self.isVisible():
                self._window.complain(job.problem)
            return
        self.results.summary.set(job.batch.outcomes)
        news = " ".join([job.batch.verdict, *job.batch.notes, job.run.plan.saved(job.batch)])
        self._say(news, "warning" if job.batch.failed or job.batch.stopped else "")
        self._window.tell(news)

    def _finish(self) -> None:
        """The program must not end while the finished sets are being saved."""
        if self.job:
            self.stop()
            self.job.ended.wait()

    def _show_state(self) -> None:
        running = self.job is not None
        settings = self.job.run.plan.settings if self.job else self._window.document.project.settings
        (_, title), *given = settings_lines(settings, all_options=False).items()
        options = "".join(f"; {label}: {text}" for label, text in given)
        self.recipe.setText(f"Each data set takes the settings of the main window. {title.rstrip('.')}{options}.")
        if not running:
            self.setup.follow(self._window.document.project)
        self.setup.setEnabled(not running)
        self.start.setEnabled(not running)
        self.cancel.setEnabled(running)
        self.bar.setVisible(running)
        self.save.setVisible(self._unsaved is not None)

    def _say(self, text: str, tone: str = "") -> None:
        self.status.setText(text)
        self.status.set_tone(tone)
