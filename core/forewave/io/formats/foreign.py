"""Formats that Forewave does not read, known by how they begin, so that a refusal can say what a file is."""

import re

from forewave.errors import ForewaveError

_EXPORT, _UNPACK = "Export its data as CSV.", "Unpack it, and open a file in it."
_BINARY = (
    (rb"%PDF", "a PDF document", "Copy its table and paste it, or export the data as CSV."),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", "a picture", "Open the data behind it."),
    (rb"\x89HDF", "an HDF5 or NetCDF file", _EXPORT),
    (rb"CDF[\1\2\5]", "a NetCDF file", _EXPORT),
    (rb"GRIB...[\1\2]", "a GRIB file", _EXPORT),
    (rb"SQLite format 3", "an SQLite database", _EXPORT),
    (rb"ARROW1|FEA1", "an Arrow or Feather file", "Save it as Parquet or CSV."),
    (rb"\x80[\2-\5]", "a Python pickle, which could run code when loaded", "Save the data as CSV or npy."),
    (rb"RD[XA][23]\n|X\n\0\0\0[\2\3]", "an R data file", _EXPORT),
    (rb"<stata_dta>", "a Stata file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*", "a SAS file", _EXPORT),
    (rb"SIMPLE  = ", "a FITS file", _EXPORT),
    (rb"(?:0 {7}|\xffBIOSEMI).{160}\d\d\.\d\d\.\d{4}\.", "an EDF or BDF recording", _EXPORT),
    (rb"\d{6}[DRQM][ \0]", "a SEED seismic record", _EXPORT),
    (rb"MDF {5}", "an MDF measurement file", _EXPORT),
    (rb"ID3[\2-\4]|\xff[\xfb\xf3\xf2]|OggS|FORM....AIF|\0...ftyp", "sound or video", "Save it as WAV."),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]", "an archive (7z, RAR, Zstandard or tar)", _UNPACK),
    (rb"\x7fELF|MZ\x90\0|\xcf\xfa\xed\xfe", "a program", "Open a data file."),
)  # fmt: skip
_TEXT = (
    (r"\{\\rtf", "an RTF document", "Copy its table and paste it."),
    (r'\{\s*["\'}]|\[\s*(?:\{|\[\s*[-\d"]|"[^"\n]*"\s*,)', "JSON", "Convert it to CSV."),
    (r"(?i:<!doctype html|<html|<table)", "a web page (HTML)", "Copy its table and paste it, or get the data as CSV."),
    (r"<\?xml|<(\w+)[^<>]*>\s*<\w+[^<>]*>.*</", "XML", "Convert it to CSV."),
    (r"(?i:##\s*TITLE\s*=.*##\s*JCAMP)", "JCAMP-DX", "Export it as CSV, with one point a row."),
    (r"-1\s*\n +\d{2,4}b?\b[^\n]*\n *[A-Za-z]", "a Universal File (UFF)", "Export it as CSV, with one point a row."),
)
# Saving data under one of these would destroy a file of another kind, or hide the data from the program that opens it.
EXTENSIONS = frozenset(
    [
        ".pdf",
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".tif",
        ".tiff",
        ".svg",
        ".eps",
        ".doc",
        ".docx",
        ".rtf",
        ".odt",
        ".ppt",
        ".pptx",
        ".h5",
        ".hdf5",
        ".nc",
        ".json",
        ".xml",
        ".html",
        ".htm",
        ".db",
        ".sqlite",
        ".pkl",
        ".mp3",
        ".ogg",
        ".m4a",
        ".aif",
        ".aiff",
        ".mp4",
        ".7z",
        ".rar",
        ".tar",
        ".exe",
        ".dll",
        ".so",
        ".py",
        ".edf",
        ".dta",
        ".rds",
        ".feather",
    ]
)


def refuse_office_document() -> None:
    raise ForewaveError("It seems to be an Office document, not a workbook. Copy its table and paste it.")


def refuse_other_office_file(data: bytes) -> None:
    """Word, PowerPoint and Outlook use the same container as old workbooks, but other names for its streams."""
    if any(name.encode("utf-16-le") in data for name in ("WordDocument", "PowerPoint Document", "__substg")):
        refuse_office_document()


def refuse_foreign(start: bytes | str) -> None:
    """Raise an error that names the format, if a file or a text that begins like this is in one that is known."""
    if isinstance(start, str):
        found = [entry[1:] for entry in _TEXT if re.match(entry[0], start[:2000].lstrip(), re.DOTALL)]
    else:
        found = [entry[1:] for entry in _BINARY if re.match(entry[0], start, re.DOTALL)]
    if found:
        raise ForewaveError("It seems to be {}, and Forewave does not read that. {}".format(*found[0]))
