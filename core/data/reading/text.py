"""A file's bytes → lines of UTF-8, in one encoding from start to end."""

import codecs
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from . import options as limits
from .files import File

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ENCODINGS = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5", "latin_1"]
_TELLING_LINES = 2000


@dataclass
class Text:
    """`encoding` is the analyst's choice, else None until a byte beyond ASCII settles it."""

    file: File
    encoding: str | None = None

    def blocks(self) -> Iterator[bytes]:
        """Runs of whole lines, as UTF-8 with \\n line ends. Only the last may lack its line end."""
        for number, block in enumerate(self._lines()):
            yield block if block.isascii() else self._recoded(block, number)

    def _recoded(self, block: bytes, number: int) -> bytes:
        if self._is_wide:
            return block
        self.encoding = self.encoding or self._detect()
        try:
            return block.decode(self.encoding).encode()
        except UnicodeDecodeError as error:
            earlier = itertools.islice(self._lines(), number)
            lines_before = sum(each.count(b"\n") for each in earlier)
            raise self.file.error(
                f"the byte 0x{block[error.start]:02X} is not {self.encoding}, in which the file "
                "is being read. Mend that row, or choose another encoding.",
                lines_before + block.count(b"\n", 0, error.start) + 1,
            ) from error

    @property
    def _is_wide(self) -> bool:
        """UTF-16 and UTF-32 cannot be cut into lines before they are decoded."""
        return b"\0" in "\n".encode(self.encoding or "ascii")

    def _lines(self) -> Iterator[bytes]:
        rest = b""
        for chunk in self._chunks():
            rest += chunk
            last_line_end = rest.rfind(b"\n")
            if last_line_end < 0:
                last_line_end = rest.rfind(b"\r")  # as old Macs end lines
            cut = last_line_end + 1
            if len(rest) - cut > limits.MAX_ROW_BYTES:
                raise self.file.error(
                    f"a line is longer than the limit of {limits.MAX_ROW_BYTES >> 20} MB."
                )
            if cut:
                yield _unix_line_ends(rest[:cut])
                rest = rest[cut:]
        if rest:
            yield _unix_line_ends(rest)

    def _chunks(self) -> Iterator[bytes]:
        chunks = self.file.chunks()
        first = next(chunks, b"")
        if not self.encoding and first.startswith(UTF16_MARKS):
            self.encoding = "utf-16"
        chunks = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
        try:
            if self._is_wide:
                chunks = map(str.encode, codecs.iterdecode(chunks, str(self.encoding)))
            yield from chunks
        except (UnicodeError, LookupError) as error:
            cause = f"it cannot be read in the encoding {self.encoding} ({error})."
            raise self.file.error(cause) from error

    def _detect(self) -> str:
        blocks = (block for block in self._lines() if not block.isascii())
        lines = (line for block in blocks for line in block.split(b"\n") if not line.isascii())
        sample = b"\n".join(itertools.islice(lines, _TELLING_LINES))
        # Other encodings seldom form UTF-8 by chance, so bad bytes in the minority are damage.
        as_utf8 = sample.decode(errors="replace")
        n_beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
        if as_utf8.count("\ufffd") <= n_beyond_ascii / 2 or as_utf8.encode() == sample:
            return "utf-8"

        from charset_normalizer import from_bytes

        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1)
        if not matches:
            raise self.file.error("it is binary, or text in an unknown encoding. Save it as UTF-8.")
        # Western Windows is the commonest, so another encoding must fit clearly better.
        least_chaos = min(match.chaos for match in matches)
        for match in matches:
            if "cp1252" in match.could_be_from_charset and match.chaos <= least_chaos + 0.1:
                return "cp1252"
        return matches[0].encoding


def _unix_line_ends(block: bytes) -> bytes:
    if b"\r" not in block:
        return block
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
