"""Files, on disk or in an archive, as bytes. Nothing is ever extracted to disk."""

import gzip
import io
import itertools
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from ...errors import WundtError
from . import options as limits

HEAD_BYTES = 1 << 20
BLOCK_BYTES = 16 << 20
_GZIP_START = b"\x1f\x8b"
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty zip's
_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz")
_DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    NotImplementedError,
)


@dataclass(frozen=True)
class TarMember:
    name: str
    offset: int
    size: int


@dataclass(frozen=True)
class File:
    """A file or a member of a zip, or a member of a tar that is either. Gzip is undone."""

    path: Path
    member: str | None = None
    tarred: TarMember | None = None
    within: str = ""
    """The folders between the folder that was given and `path`."""

    @property
    def packed_name(self) -> str | None:
        return self.tarred.name if self.tarred else self.member

    @property
    def inner_path(self) -> str:
        """The path within the folder or archive that was given."""
        return self.packed_name or PurePosixPath(self.within, self.path.name).as_posix()

    @property
    def name(self) -> str:
        return PurePosixPath(self.inner_path).name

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

    @contextmanager
    def opened(self, limit: int = limits.MAX_UNPACKED_BYTES) -> Iterator[Any]:
        """The content as a stream; for a member of a tar, the whole tar."""
        with self.guarded(), ExitStack() as stack:
            stream: Any = stack.enter_context(self.path.open("rb"))
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                if not self.tarred:
                    self.check_size(archive.getinfo(self.member).file_size, limit)
                stream = stack.enter_context(archive.open(self.member))
            if stream.peek(2)[:2] == _GZIP_START:
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield stream

    def chunks(self, limit: int | None = None) -> Iterator[bytes]:
        """The content: a small chunk, then large ones."""
        limit = limit or limits.MAX_UNPACKED_BYTES
        with self.opened(limit) as stream:
            size = limit + 1
            if self.tarred:
                stream.seek(self.tarred.offset)
                size = self.tarred.size
            total = 0
            while chunk := stream.read(min(BLOCK_BYTES if total else HEAD_BYTES, size - total)):
                total += len(chunk)
                self.check_size(total, limit)
                yield chunk

    def whole(self) -> IO[bytes] | Path:
        """For formats that need random access: a plain file's path, else the content in memory."""
        with self.guarded(), self.path.open("rb") as stream:
            if not self.packed_name and stream.read(2) != _GZIP_START:
                return self.path
        return io.BytesIO(b"".join(self.chunks(limits.MAX_WHOLE_BYTES)))


def files_in(path: Path) -> list[File]:
    """The file itself, or what an archive or folder holds, less hidden files and outward links."""
    if not path.exists():
        raise WundtError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return _members(File(path))
    root = path.resolve()
    # Level by level, so that a folder of a million pictures hides no table above it.
    levels = itertools.chain.from_iterable(root.glob("*" + "/*" * depth) for depth in range(6))
    files = []
    for found in sorted(itertools.islice(levels, limits.MAX_FILES)):
        is_inside = found.is_file() and found.resolve().is_relative_to(root)
        if not is_inside or _hidden(found.relative_to(root).parts):
            continue
        file = File(found, within=found.parent.relative_to(root).as_posix())
        if found.name.lower().endswith((".zip", *_TAR_ENDINGS)):
            files += _members(file)
        else:
            files.append(file)
    return files


def _members(file: File) -> list[File]:
    """What a zip or tar holds; any other file stands for itself."""
    with file.guarded(), file.path.open("rb") as stream:
        if stream.read(4) not in _ZIP_STARTS:
            return _tar_members(file)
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
            inner = File(file.path, member.filename)
            found += _tar_members(inner) if inner.name.lower().endswith(_TAR_ENDINGS) else [inner]
    return found


def _tar_members(file: File) -> list[File]:
    """A tar's plain files. Its links are left out."""
    found = []
    with file.opened() as stream:
        if stream.read(262)[257:] != b"ustar":
            return [file]
        stream.seek(0)
        for number, member in enumerate(tarfile.TarFile(fileobj=stream), 1):
            if number > limits.MAX_FILES:
                raise file.error(f"it holds more files than the limit of {limits.MAX_FILES:,}.")
            file.check_size(member.offset_data + member.size, limits.MAX_UNPACKED_BYTES)
            name = PurePosixPath(member.name)
            if member.isfile() and not member.issparse() and not _hidden(name.parts):
                tarred = TarMember(name.as_posix(), member.offset_data, member.size)
                found.append(replace(file, tarred=tarred))
    return found


def is_encrypted(member: zipfile.ZipInfo) -> bool:
    return bool(member.flag_bits & 1)


def _hidden(parts: tuple[str, ...]) -> bool:
    return any(
        part.startswith((".", "__MACOSX", "~$", "_SUCCESS", "_delta_log", "_temporary"))
        for part in parts
    )
