"""Write Excel workbooks (Office Open XML). The usual libraries round numbers to 16 digits, and are slow."""

import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from typing import BinaryIO

from forewave.data.table import Table
from forewave.io.formats.sheet import DATE_FORMATS, Sheet, Value, sheet_names

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_FORMAT_IDS = range(164, 164 + len(DATE_FORMATS))
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="{len(DATE_FORMATS)}">'
    + "".join(
        f'<numFmt numFmtId="{at}" formatCode="{code}"/>' for at, code in zip(_FORMAT_IDS, DATE_FORMATS, strict=True)
    )
    + '</numFmts><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    f'<cellXfs count="{len(DATE_FORMATS) + 1}">'
    + "".join(
        f'<xf numFmtId="{at}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
        for at in (0, *_FORMAT_IDS)
    )
    + '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def write(tables: Sequence[Table], file: BinaryIO) -> None:
    sheets = [f"worksheets/sheet{number}.xml" for number in range(1, len(tables) + 1)]
    parts = [*(("worksheet", sheet) for sheet in sheets), ("styles", "styles.xml")]
    listed = "".join(
        f'<sheet name="{_escaped(name)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(sheet_names(tables), 1)
    )
    fixed = {
        "[Content_Types].xml": _types([("sheet.main", "workbook.xml"), *parts]),
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/styles.xml": _STYLES,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, text in fixed.items():
            package.writestr(name, _XML + text)
        for name, table in zip(sheets, tables, strict=True):
            with package.open(f"xl/{name}", "w", force_zip64=len(table) * len(table.columns) > 2e7) as part:
                for piece in _worksheet(Sheet.of(table)):
                    part.write(piece.encode())


def _types(parts: list[tuple[str, str]]) -> str:
    kind = "application/vnd.openxmlformats"
    overrides = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{kind}-officedocument.spreadsheetml.{role}+xml"/>'
        for role, name in parts
    )
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{kind}-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
    )


def _relations(parts: list[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{role}" Target="{name}"/>'
        for number, (role, name) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _escaped(text: str) -> str:
    return escape(text).replace("&#x27;", "'")


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _worksheet(sheet: Sheet) -> Iterator[str]:
    width = max(1, len(sheet.styles))
    yield (
        f'{_XML}<worksheet {_MAIN}><dimension ref="A1:{_letters(width - 1)}{len(sheet.table) + 1}"/>'
        f'<cols><col min="1" max="{width}" width="23" customWidth="1"/></cols><sheetData>'
    )
    for start, columns in sheet.blocks():
        rows = list(map(str, range(start + 1, start + 1 + max(map(len, columns), default=0))))
        cells = [_cells(values, _letters(at), rows, sheet.styles[at]) for at, values in enumerate(columns)]
        yield "".join(
            f'<row r="{row}">{"".join(own)}</row>' for row, own in zip(rows, zip(*cells, strict=True), strict=True)
        )
    yield "</sheetData></worksheet>"


def _cells(values: list[Value], letters: str, rows: list[str], style: int) -> list[str]:
    styled = f' s="{style}"' if style else ""
    return [
        f'<c r="{letters}{row}" t="inlineStr"><is><t xml:space="preserve">{_escaped(value[:32767])}</t></is></c>'
        if isinstance(value, str)
        else ""
        if value is None
        else f'<c r="{letters}{row}"{styled}><v>{value!r}</v></c>'
        for row, value in zip(rows, values, strict=True)
    ]
