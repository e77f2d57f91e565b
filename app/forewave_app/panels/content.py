"""The one control for what List, Copy, Save and OK give."""

from forewave.result import Extras
from forewave_app.analysis import Analysis
from forewave_app.forms.fields import ComboBox


class ContentBox(ComboBox):
    """Every one of these shows the same choice, which is the document's."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._offered: object = None
        self.setAccessibleName("Output")
        self.setMinimumContentsLength(15)
        self.activated.connect(lambda: analysis.document.set_options({"content": self.currentData()}))
        analysis.document.changed.connect(self._display)
        self._display()

    def _display(self) -> None:
        contents = self._analysis.page.contents
        if contents is not self._offered:
            self._offered = contents
            self.clear()
            for key, label in contents.items():
                self.addItem(label, key)
            self.setPlaceholderText("The result")
            self.setEnabled(len(contents) > 1)
            tip = Extras.options()["content"].help if "stream" in contents else ""
            self.setToolTip(f"<p>What List, Copy, Save and OK give. {tip}</p>")
        self.setCurrentIndex(self.findData(self._analysis.content))
