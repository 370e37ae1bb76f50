"""A file, compressed or a workbook, as lines of text."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import listed
from modpres_widgets.data.limits import MAX_FILE_BYTES

FilePath = str | os.PathLike[str]

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def existing_file(path: FilePath) -> Path:
    """The path of a file that is there and within the size limit."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no file {str(file)!r}. The working folder is {Path.cwd()}.")
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(
            f"{file.name} has {size / 1e9:,.0f} GB; the limit is {MAX_FILE_BYTES / 1e9:.0f} GB. "
            "Keep the genes and samples that you need."
        )
    return file


def _uncompressed(file: Path) -> Path:
    return file.with_suffix("") if file.suffix.lower() in [*_OPENERS, ".zip"] else file


def stem_of(file: Path) -> str:
    """For female.csv.gz, "female"."""
    return _uncompressed(file).stem


def format_of(file: Path) -> str:
    """For female.CSV.gz, ".csv"."""
    return _uncompressed(file).suffix.lower()


def is_workbook(file: Path) -> bool:
    return format_of(file) in (".xlsx", ".xlsm")


@contextmanager
def open_lines(
    file: Path, *, encoding: str = "utf-8", sheet: str | int | None = None
) -> Iterator[Iterator[str]]:
    """The lines of a text file, or the rows of a sheet with tabs between the cells."""
    if sheet is not None and not is_workbook(file):
        raise InputError(f"sheet= is for .xlsx workbooks, and {file.name} is not one.")
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(_open_bytes(file, stack))
            if is_workbook(file):
                from modpres_widgets.data.workbooks import sheet_lines

                yield sheet_lines(file.name, stream, sheet)
            else:
                yield stack.enter_context(_decoded(stream, encoding))
    except UnicodeError as error:
        raise InputError(
            f"{file.name} is not {encoding} text. Pass its encoding: encoding='cp1252' for a CSV "
            "file from Excel on Windows, encoding='utf-16' for Excel's Unicode text. Save an old "
            "binary .xls workbook as .xlsx, and give a compressed file its .gz or .zip ending."
        ) from error
    except PermissionError as error:
        raise InputError(f"{file.name} may not be read. Is it open in Excel?") from error
    except _DAMAGE as error:
        raise InputError(
            f"{file.name} is truncated, damaged or not what its ending says ({error}). "
            "Download or save it again."
        ) from error


def _decoded(stream: IO[bytes], encoding: str) -> IO[str]:
    try:
        return io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding)
    except LookupError as error:
        raise InputError(f"encoding={encoding!r} is unknown. Try 'cp1252' or 'utf-16'.") from error


def _open_bytes(file: Path, stack: ExitStack) -> IO[bytes]:
    if file.suffix.lower() != ".zip":
        return _OPENERS.get(file.suffix.lower(), open)(file, "rb")
    archive = stack.enter_context(zipfile.ZipFile(file))
    members = [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")  # macOS's extras
    ]
    if len(members) != 1:
        raise InputError(
            f"{file.name} holds {len(members)} files ({listed(members)}). Unpack it and read one."
        )
    try:
        return archive.open(members[0])
    except RuntimeError as error:  # a password, or an unknown compression
        raise InputError(f"{file.name} cannot be opened ({error}). Unpack it first.") from error
