"""Files, on disk or in a zip, as bytes and as lines. Nothing is ever extracted to disk."""

import codecs
import gzip
import io
import itertools
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from ...errors import WundtError
from . import options as limits

HEAD_BYTES = 1 << 20
BLOCK_BYTES = 16 << 20
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_GZIP_START = b"\x1f\x8b"
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty zip's
_DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    NotImplementedError,
)
_ENCODINGS = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5", "latin_1"]


@dataclass(frozen=True)
class File:
    """A file, or one member of a zip. Gzip is undone on the way."""

    path: Path
    member: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    def error(self, cause: str, row: int | None = None) -> WundtError:
        if row is None:
            return WundtError(f"{self.name}: {cause}")
        return WundtError(f"{self.name}, row {row}: {cause}")

    def check_size(self, unpacked: int, limit: int) -> None:
        if unpacked > limit:
            raise self.error(f"its size when unpacked is over the limit of {limit / 2**30:g} GB.")
        if unpacked > max(4 * BLOCK_BYTES, limits.MAX_EXPANSION * self.path.stat().st_size):
            raise self.error(
                f"it unpacks to over {limits.MAX_EXPANSION} times its size, which is the limit."
            )

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn a failure to read into a message that names the file."""
        try:
            yield
        except _DAMAGE as error:
            raise self.error(f"the file is truncated or damaged ({error}).") from error
        except OSError as error:
            raise self.error(f"cannot read the file ({error.strerror or error}).") from error

    def chunks(self, limit: int | None = None) -> Iterator[bytes]:
        """The content: a small chunk, then large ones."""
        limit = limit or limits.MAX_UNPACKED_BYTES
        with self.guarded(), ExitStack() as stack:
            stream: Any = stack.enter_context(self.path.open("rb"))
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                self.check_size(archive.getinfo(self.member).file_size, limit)
                stream = stack.enter_context(archive.open(self.member))
            if stream.peek(2)[:2] == _GZIP_START:
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            total = 0
            while chunk := stream.read(BLOCK_BYTES if total else HEAD_BYTES):
                total += len(chunk)
                self.check_size(total, limit)
                yield chunk

    def whole(self) -> IO[bytes] | Path:
        """For formats that need random access: a plain file's path, else the content in memory."""
        with self.guarded(), self.path.open("rb") as stream:
            if not self.member and stream.read(2) != _GZIP_START:
                return self.path
        return io.BytesIO(b"".join(self.chunks(limits.MAX_WHOLE_BYTES)))

    def blocks(self, encoding: str | None) -> Iterator[bytes]:
        """Runs of whole lines, as UTF-8 with \\n line ends. Only the last may lack its line end."""
        rest = b""
        for chunk in self._recoded(encoding):
            rest += chunk
            last_line_end = rest.rfind(b"\n")
            if last_line_end < 0:
                last_line_end = rest.rfind(b"\r")  # as old Macs end lines
            cut = last_line_end + 1
            if len(rest) - cut > limits.MAX_ROW_BYTES:
                raise self.error(
                    f"a line is longer than the limit of {limits.MAX_ROW_BYTES >> 20} MB."
                )
            if cut:
                yield self._tidy(rest[:cut])
                rest = rest[cut:]
        if rest:
            yield self._tidy(rest)

    def _recoded(self, encoding: str | None) -> Iterator[bytes]:
        """The chunks, as UTF-8 if their encoding is given or marked, else as they are."""
        chunks = self.chunks()
        first = next(chunks, b"")
        if not encoding and first.startswith(UTF16_MARKS):
            encoding = "utf-16"
        chunks = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
        if not encoding:
            yield from chunks
            return
        try:
            for text in codecs.iterdecode(chunks, encoding):
                yield text.encode()
        except (UnicodeError, LookupError) as error:
            raise self.error(f"it cannot be read in the encoding {encoding} ({error}).") from error

    def _tidy(self, block: bytes) -> bytes:
        """The block as UTF-8 with \\n line ends."""
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if block.isascii():
            return block
        try:
            block.decode()
        except UnicodeDecodeError:
            return block.decode(self._guess_encoding(block), "replace").encode()
        return block

    def _guess_encoding(self, block: bytes) -> str:
        from charset_normalizer import CharsetMatch, from_bytes

        def unlikeliness(match: CharsetMatch) -> float:
            # Western Windows is the commonest, so another encoding must fit clearly better.
            if "cp1252" in match.could_be_from_charset:
                return match.chaos
            return match.chaos + 0.1

        telling_lines = (line for line in block.split(b"\n") if not line.isascii())
        sample = b"\n".join(itertools.islice(telling_lines, 500))
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1)
        if not matches:
            raise self.error(
                "it is binary, or text in an unknown encoding. Save it as UTF-8."
            ) from None
        return min(matches, key=unlikeliness).encoding


def files_in(path: Path) -> list[File]:
    """The file itself, or what a zip or folder holds, less hidden files and links that lead out."""
    if not path.exists():
        raise WundtError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return _members(File(path))
    root = path.resolve()
    three_levels = itertools.chain(root.glob("*"), root.glob("*/*"), root.glob("*/*/*"))
    files = []
    for found in sorted(itertools.islice(three_levels, limits.MAX_FILES)):
        is_inside = found.is_file() and found.resolve().is_relative_to(root)
        if not is_inside or _hidden(found.relative_to(root).parts):
            continue
        if found.suffix.lower() == ".zip":
            files += _members(File(found))
        else:
            files.append(File(found))
    return files


def _members(file: File) -> list[File]:
    """What a zip holds; any other file stands for itself."""
    with file.guarded(), file.path.open("rb") as stream:
        if stream.read(4) not in _ZIP_STARTS:
            return [file]
        try:
            members = zipfile.ZipFile(stream).infolist()
        except ValueError as error:
            raise zipfile.BadZipFile(error) from error
    if any(member.filename == "[Content_Types].xml" for member in members):
        return [file]  # a workbook
    if len(members) > limits.MAX_FILES:
        raise file.error(f"it holds {len(members):,} files; the limit is {limits.MAX_FILES:,}.")
    file.check_size(sum(member.file_size for member in members), limits.MAX_UNPACKED_BYTES)
    found = []
    for member in members:
        name = PureWindowsPath(member.filename)
        if name.anchor or ".." in name.parts:
            raise file.error(f"its member {member.filename!r} points outside the archive.")
        if is_encrypted(member):
            raise file.error("it is encrypted. Unpack it first.")
        if name.parts and not member.is_dir() and not _hidden(name.parts):
            found.append(File(file.path, member.filename))
    return found


def is_encrypted(member: zipfile.ZipInfo) -> bool:
    return bool(member.flag_bits & 1)


def _hidden(parts: tuple[str, ...]) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in parts)
