"""The design tokens: spacing, colours, fonts and icons."""

from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from forewave.resources import resource

SPACE = 8
PANEL_WIDTH = 296
ICON = QSize(18, 18)


@dataclass(frozen=True)
class Theme:
    """`ramp` is the one perceptual colour map, cut to what shows on `paper`. `marks` tell a few things apart."""

    paper: str
    window: str
    line: str
    grid: str
    text: str
    muted: str
    data: str
    accent: str
    good: str
    warning: str
    error: str
    ramp: tuple[str, ...]
    marks: tuple[str, ...]

    @property
    def edge(self) -> str:
        """The outline of a control."""
        return _mixed(self.muted, self.line, 0.25).name()

    def pale(self, colour: str | QColor, strength: float) -> QColor:
        """A colour mixed with the paper's. Opaque lines are drawn several times as fast as faded ones."""
        return _mixed(colour, self.paper, strength)

    def of_pin(self, place: int) -> str:
        """The first pins get the marks that are least like those of gaps and of the reverse fit."""
        return self.marks[(2 * place + 2) % len(self.marks)]

    def along(self, fraction: float) -> QColor:
        """The colour map at 0 to 1."""
        place = min(max(fraction, 0.0), 1.0) * (len(self.ramp) - 1)
        below = min(int(place), len(self.ramp) - 2)
        return _mixed(self.ramp[below + 1], self.ramp[below], place - below)


LIGHT = Theme(
    paper="#ffffff",
    window="#f4f5f7",
    line="#d3d7de",
    grid="#eceef2",
    text="#1c2027",
    muted="#646c79",
    data="#39404c",
    accent="#1f63d6",
    good="#1a7f4b",
    warning="#a35c00",
    error="#c62b36",
    ramp=("#7e03a8", "#b12a90", "#d6556d", "#f1834c", "#fdb42f"),
    marks=("#0f9488", "#c2571a", "#8b46c9", "#6a8a0a", "#c93a80"),
)
DARK = Theme(
    paper="#16181d",
    window="#21242b",
    line="#3a3f4a",
    grid="#252830",
    text="#e6e8ec",
    muted="#9aa2b0",
    data="#ccd2dc",
    accent="#62a5ff",
    good="#55c78a",
    warning="#f0b04e",
    error="#ff7b82",
    ramp=("#a63bc4", "#cc4778", "#ed7953", "#fdb42f", "#f0e442"),
    marks=("#3cc9b9", "#f58f4e", "#bd8cf2", "#b1d149", "#f27ab4"),
)


def _mixed(colour: str | QColor, other: str | QColor, share: float) -> QColor:
    one, two = QColor(colour), QColor(other)
    channels = (QColor.red, QColor.green, QColor.blue)
    return QColor(*(round(share * channel(one) + (1 - share) * channel(two)) for channel in channels))


def current() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def of_system() -> Theme:
    return DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT


def faded(colour: str | QColor, opacity: float) -> QColor:
    faint = QColor(colour)
    faint.setAlphaF(opacity)
    return faint


def apply(app: QApplication, theme: Theme) -> None:
    app.setStyle("Fusion")
    font = app.font()
    font.setFeature(QFont.Tag("tnum"), 1)
    app.setFont(font)
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.window))
    colours = {
        theme.paper: (role.Base, role.HighlightedText, role.ToolTipBase),
        theme.window: (role.Window, role.Button, role.AlternateBase),
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.muted: (role.PlaceholderText,),
        theme.accent: (role.Highlight, role.Accent, role.Link),
        theme.line: (role.Mid,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText, role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.muted, 0.7))
    palette.setColor(QPalette.ColorGroup.Disabled, role.Base, QColor(theme.window))
    app.setPalette(palette)
    app.setStyleSheet(_style_sheet(theme, font.pointSizeF()))


def _style_sheet(theme: Theme, points: float) -> str:
    """A label's `tone` property picks its look."""
    wash = faded(theme.accent, 0.14).name(QColor.NameFormat.HexArgb)
    names = "arrow-up", "arrow-down", "tick-dark" if theme is DARK else "tick-light"
    up, down, tick = (resource("icons", f"{name}.svg").as_posix() for name in names)
    return f"""
    QComboBox, QPushButton, QAbstractSpinBox {{
        border: 1px solid {theme.edge}; border-radius: 4px; background: {theme.paper}; padding: 2px 4px;
    }}
    QPushButton {{ padding: 3px 12px; }}
    QDialogButtonBox QPushButton {{ min-width: 56px; padding: 4px 12px; }}
    QComboBox {{ padding-left: 6px; }}
    QAbstractSpinBox {{ padding: 1px 3px; }}
    QComboBox:hover, QPushButton:hover, QAbstractSpinBox:hover {{ border-color: {theme.muted}; }}
    QComboBox:focus, QPushButton:focus, QAbstractSpinBox:focus {{ border-color: {theme.accent}; }}
    QPushButton:default {{ background: {theme.accent}; border-color: {theme.accent}; color: {theme.paper}; }}
    QPushButton:default:focus {{ border-color: {theme.text}; }}
    QPushButton:pressed, QPushButton:checked {{ background: {wash}; color: {theme.text}; }}
    QComboBox:disabled, QPushButton:disabled, QAbstractSpinBox:disabled {{
        background: transparent; border-color: {theme.line}; color: {theme.pale(theme.muted, 0.7).name()};
    }}
    QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 16px; }}
    QComboBox::down-arrow, QAbstractSpinBox::down-arrow, QToolButton::menu-arrow {{
        image: url("{down}"); width: 9px; height: 9px;
    }}
    QAbstractSpinBox::up-arrow {{ image: url("{up}"); width: 9px; height: 9px; }}
    QToolButton::menu-indicator, QPushButton::menu-indicator {{
        image: url("{down}"); width: 9px; height: 9px; subcontrol-position: right center; right: 3px;
    }}
    QHeaderView {{ background: {theme.paper}; }}
    QHeaderView::section {{ background: {theme.paper}; color: {theme.muted}; border: none; padding: 2px 4px; }}
    QHeaderView::section:horizontal {{ border-bottom: 1px solid {theme.line}; }}
    QScrollBar {{ background: transparent; }}
    QScrollBar:vertical {{ width: 11px; }}
    QScrollBar:horizontal {{ height: 11px; }}
    QScrollBar::handle {{ background: {theme.edge}; border-radius: 3px; margin: 2px; min-width: 7px; min-height: 7px; }}
    QScrollBar::handle:vertical {{ min-height: 24px; }}
    QScrollBar::handle:horizontal {{ min-width: 24px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    QLabel[tone="heading"], QToolButton[tone="heading"] {{ color: {theme.muted}; font-weight: 600; }}
    QLabel[tone="muted"] {{ color: {theme.muted}; }}
    QLabel[tone="warning"] {{ color: {theme.warning}; }}
    QLabel[tone="error"] {{ color: {theme.error}; }}
    QLabel[figure="true"] {{ font-size: {1.7 * points}pt; font-weight: 600; }}
    QToolBar {{ border: none; spacing: 2px; padding: 2px; }}
    QMainWindow > QToolBar {{ border-bottom: 1px solid {theme.line}; }}
    QToolBar::separator {{ background: {theme.line}; width: 1px; margin: 6px 4px; }}
    QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 3px; }}
    QToolButton:hover {{ border-color: {theme.line}; }}
    QToolButton:focus {{ border-color: {theme.accent}; }}
    QToolButton:checked, QToolButton:pressed {{ background: {wash}; }}
    QToolButton:disabled {{ background: none; }}
    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
    QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
        width: 12px; height: 12px; border: 1px solid {theme.muted}; border-radius: 2px; background: {theme.paper};
    }}
    QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
        width: 12px; height: 12px; border: 1px solid {theme.accent}; border-radius: 2px; background: {theme.accent};
        image: url("{tick}");
    }}
    QCheckBox::indicator:checked:disabled {{ border-color: {theme.edge}; background: {theme.edge}; }}
    QCheckBox::indicator:checked:focus {{ border-color: {theme.text}; }}
    QCheckBox::indicator:unchecked:focus {{ border-color: {theme.accent}; }}
    QCheckBox::indicator:unchecked:disabled {{ border-color: {theme.line}; background: none; }}
    QToolButton[tone="heading"] {{ background: none; padding: 0; }}
    QToolButton[split="true"] {{ padding-right: 16px; }}
    QToolButton::menu-button {{ border: none; width: 14px; }}
    QTabBar::tab {{ padding: 6px 10px; border-bottom: 2px solid transparent; color: {theme.muted}; }}
    QTabBar::tab:selected {{ border-color: {theme.accent}; color: {theme.text}; }}
    QTabBar::tab:disabled {{ color: {faded(theme.muted, 0.45).name(QColor.NameFormat.HexArgb)}; }}
    QTabBar::tab:focus {{ background: {wash}; }}
    QTabBar#switch {{ background: {faded(theme.muted, 0.14).name(QColor.NameFormat.HexArgb)}; border-radius: 6px; }}
    QTabBar#switch::tab {{ margin: 2px 1px; padding: 4px 5px; border: 1px solid transparent; border-radius: 5px; }}
    QTabBar#switch::tab:!selected {{ color: {theme.text}; }}
    QTabBar#switch::tab:selected {{ background: {theme.accent}; color: {theme.paper}; }}
    QTabBar#switch::tab:focus {{ border-color: {theme.text}; }}
    QSplitter::handle, QFrame#divider {{ background: {theme.line}; }}
    QStatusBar::item {{ border: none; }}
    """


class _TintedIcon(QIconEngine):
    """Drawn in the theme of the moment, at the screen's own resolution."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        theme = current()
        usual = {"warning": theme.warning, "info": theme.accent}.get(self._name, theme.text)
        colour = theme.line if mode == QIcon.Mode.Disabled else theme.accent if state == QIcon.State.On else usual
        _drawing(self._name, colour).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        if not size.isEmpty():  # a button that is not yet laid out asks for none
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


@cache
def _drawing(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(resource("icons", f"{name}.svg").read_text().replace("currentColor", colour).encode())


def icon(name: str) -> QIcon:
    return QIcon(_TintedIcon(name))
