"""A table for Qt's item views. Cells are formatted as they come into sight, so its size does not matter."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from forewave.data.axis import iso_text
from forewave.data.table import Table

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()


class TableModel(QAbstractTableModel):
    """Numbers show `digits` digits; their edit text and tool tip have them all."""

    def __init__(self, table: Table, digits: int = 12) -> None:
        super().__init__()
        self.table, self._digits = table, digits

    def set_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.table)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        roles = Qt.ItemDataRole
        if role == roles.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role not in (roles.DisplayRole, roles.EditRole, roles.ToolTipRole):
            return None
        column, row = self.table.columns[index.column()], index.row()
        value = column.values[row]
        if column.codes is not None and column.problem:
            return column.labels[code] if (code := column.codes[row]) >= 0 else ""
        if column.is_text:
            return str(value or "")
        if np.isnan(value):
            return ""
        if column.is_complex:
            return f"{value:.{self._digits // 2}g}" if role == roles.DisplayRole else str(complex(value)).strip("()")
        if column.is_dates:  # with its neighbours, so that midnight is written as the other times are
            return str(iso_text(column.values[max(0, row - 1) : row + 2])[min(row, 1)]).replace("T", " ")
        return f"{value:.{self._digits}g}" if role == roles.DisplayRole else repr(float(value))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return self.table.columns[section].heading if orientation == Qt.Orientation.Horizontal else section + 1


def table_view(model: TableModel) -> QTableView:
    view = QTableView(showGrid=False, wordWrap=False)
    view.setAlternatingRowColors(True)
    view.setModel(model)
    model.setParent(view)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
    view.horizontalHeader().setDefaultSectionSize(view.fontMetrics().horizontalAdvance("0" * 20))
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    view.setTabKeyNavigation(False)
    # To see whether its column is selected, a heading would ask the model about every row.
    view.horizontalHeader().setSelectionModel(QItemSelectionModel(model, view))
    return view
