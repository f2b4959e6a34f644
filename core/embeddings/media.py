"""Fixed-length descriptions of image and sound files. They need no pretrained model."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ..arrays import Array
from ..errors import WundtError
from ..models import Progress

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
SIDE = 64
"""An image is shrunk to a square of this many pixels a side."""
CLIP_SECONDS = 30
FRAME_SECONDS = 0.05
BANDS = 48
MAX_HERTZ = 8_000
READER_THREADS = 4


def describe_image(path: str) -> Array:
    """(384,): an 8×8 colour thumbnail, a colour histogram, and a histogram of edge directions."""
    from PIL import Image

    rgb = np.asarray(open_image(path, SIDE).resize((SIDE, SIDE), Image.Resampling.BOX)) / 255
    thumbnail = rgb.reshape(8, SIDE // 8, 8, SIDE // 8, 3).mean(axis=(1, 3))
    # Square roots keep one large bin from drowning the others.
    colours = np.sqrt(_colour_histogram(rgb))
    edges = np.sqrt(_edge_histogram(rgb)) / (SIDE / 4)
    return np.concatenate([thumbnail.ravel(), colours, edges])


def open_image(path: str, side: int) -> "Picture":
    """In RGB, upright, and on white where it is transparent. It need not exceed `side` pixels."""
    from PIL import Image, ImageOps

    with Image.open(path, formats=IMAGE_FORMATS) as file:
        file.draft("RGB", (side, side))  # Lets a JPEG be decoded at a fraction of its size.
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I;16"):  # Pillow would clip 16-bit grey, not scale it.
            image = Image.fromarray((np.asarray(image) // 256).astype(np.uint8))
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def _colour_histogram(rgb: Array) -> Array:
    """(64,): the share of the pixels in each of 4×4×4 colours."""
    levels = np.minimum(rgb * 4, 3).astype(int)
    colour = levels @ [16, 4, 1]
    return np.bincount(colour.ravel(), minlength=64) / SIDE**2


def _edge_histogram(rgb: Array) -> Array:
    """(128,): the strength of the edges in each of 8 directions, in each cell of a 4×4 grid."""
    dy, dx = np.gradient(rgb.mean(axis=2))
    strength = np.hypot(dx, dy)
    direction = np.round(np.arctan2(dy, dx) * 8 / np.pi).astype(int) % 8
    quarter = np.arange(SIDE) * 4 // SIDE
    cell = quarter[:, None] * 4 + quarter
    bins = cell * 8 + direction
    return np.bincount(bins.ravel(), weights=strength.ravel(), minlength=128)


def describe_audio(path: str) -> Array:
    """(144,): for 48 mel bands, the mean, the spread and the mean change of log energy over time.

    Frames and bands are set in seconds and hertz, and energy is relative to the clip's own, so
    that neither sampling rate nor volume matters.
    """
    wave, rate = _read_audio(path)
    energy = _mel_spectrogram(wave, rate)
    if energy.any():
        energy /= energy.mean()
    level = np.log(energy + 1e-4)
    change = np.abs(np.diff(level, axis=0))
    return np.concatenate([level.mean(axis=0), level.std(axis=0), change.mean(axis=0)])


def _read_audio(path: str) -> tuple[Array, int]:
    """The middle CLIP_SECONDS in mono, and the sampling rate."""
    import soundfile

    with soundfile.SoundFile(path) as file:
        rate = file.samplerate
        n_samples = CLIP_SECONDS * rate
        file.seek(max(0, file.frames - n_samples) // 2)
        channels = file.read(n_samples, always_2d=True)
    if not len(channels):
        raise ValueError("it holds no sound")
    return channels.mean(axis=1), rate


def _mel_spectrogram(wave: Array, rate: int) -> Array:
    """(frames, BANDS): the energy under triangular filters, evenly spaced in mels to MAX_HERTZ."""
    frame_size = round(FRAME_SECONDS * rate)
    # It takes two frames to measure a change.
    wave = np.pad(wave, (0, max(0, 2 * frame_size - len(wave))))
    n_frames = len(wave) // frame_size
    frames = wave[: n_frames * frame_size].reshape(n_frames, frame_size)
    power = np.abs(np.fft.rfft(frames * np.hanning(frame_size))) ** 2

    hertz = np.fft.rfftfreq(frame_size, 1 / rate)
    band = np.log1p(hertz / 700) / np.log1p(MAX_HERTZ / 700) * (BANDS + 1)  # mel ∝ ln(1 + f / 700)
    centres = np.arange(1, BANDS + 1)
    filters = np.maximum(0, 1 - np.abs(band[:, None] - centres))
    return power @ filters


Describer = Callable[[str], Array]
DESCRIBERS: dict[str, Describer] = {"image": describe_image, "audio": describe_audio}


def describe_all(
    kind: str, paths: list[str | None], progress: Progress, describe: Describer
) -> tuple[Array, Array]:
    """The rows whose file could be read, and their float32 descriptions.

    A few bad files are absences. When most are bad the paths are probably wrong, which is an error.
    """
    listed = {row: path for row, path in enumerate(paths) if path}
    descriptions = {}
    failures = []
    pool = ThreadPoolExecutor(READER_THREADS)
    try:
        futures = {row: pool.submit(_checked, describe, path) for row, path in listed.items()}
        for done, (row, path) in enumerate(listed.items()):
            if done % 100 == 0:
                progress(done / len(listed), f"reading {kind} files")
            try:
                descriptions[row] = futures.pop(row).result()
            except Exception as error:  # Decoders raise errors of many types on damaged files.
                failures.append(f"{path}: {str(error) or type(error).__name__}")
    finally:
        # `with` would read all the remaining files before it let an interrupted build stop.
        pool.shutdown(cancel_futures=True)

    if len(failures) > len(descriptions):
        raise WundtError(
            f"{len(failures):,} of {len(listed):,} {kind} files cannot be read. "
            f"The first is {failures[0]}."
        )
    return np.array(list(descriptions), int), np.array(list(descriptions.values()))


def _checked(describe: Describer, path: str) -> Array:
    if not Path(path).is_file():
        raise FileNotFoundError("there is no such file")
    description = describe(path)
    if not np.isfinite(description).all():
        raise ValueError("it holds values that are not numbers")
    return description.astype(np.float32)


def notes_on_unreadable(items: pa.Table, read: Mapping[str, Array]) -> tuple[str, ...]:
    """A note on the items that name a file and yet are not among those `read` of its kind."""
    unreadable = np.zeros(len(items), bool)
    for kind, rows in read.items():
        unread = np.array([bool(path) for path in items[kind].to_pylist()])
        unread[rows] = False
        unreadable |= unread
    if not unreadable.any():
        return ()
    ids = items["item"].filter(unreadable)
    examples = ", ".join(map(repr, ids[:3].to_pylist()))
    return (
        f"{len(ids):,} items name a file that cannot be read, such as {examples}; "
        "it counts as absent.",
    )
