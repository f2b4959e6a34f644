"""Fixed-length descriptions of image and sound files. They need no pretrained model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import WundtError
from ..models import Progress

IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
SIDE = 64
CLIP_SECONDS = 30
FRAME_SECONDS = 0.05
BANDS = 48
READERS = 4


def describe_image(path: str) -> Array:
    """(384,): an 8×8 colour thumbnail, a 4×4×4 colour histogram, and edge strength in 8 directions on a 4×4 grid."""
    from PIL import Image, ImageOps

    with Image.open(path, formats=IMAGE_FORMATS) as file:
        file.draft("RGB", (SIDE, SIDE))
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I;16"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        rgba = np.asarray(image.convert("RGBA").resize((SIDE, SIDE), Image.Resampling.BOX)) / 255
    rgb = 1 + (rgba[..., :3] - 1) * rgba[..., 3:]  # On white.
    thumbnail = rgb.reshape(8, SIDE // 8, 8, SIDE // 8, 3).mean(axis=(1, 3))
    colours = (
        np.bincount((np.minimum(rgb * 4, 3).astype(int) @ [16, 4, 1]).ravel(), minlength=64)
        / SIDE**2
    )
    dy, dx = np.gradient(rgb.mean(axis=2))
    direction = np.round(np.arctan2(dy, dx) * 8 / np.pi).astype(int) % 8
    cell = np.arange(SIDE) * 4 // SIDE
    edges = np.bincount(
        ((cell[:, None] * 4 + cell) * 8 + direction).ravel(), np.hypot(dx, dy).ravel(), 128
    )
    return np.concatenate([thumbnail.ravel(), np.sqrt(colours), np.sqrt(edges) / (SIDE / 4)])


def describe_audio(path: str) -> Array:
    """(144,): for 48 mel bands up to 8 kHz, the mean, the spread and the mean change of log energy over time.

    From the middle 30 seconds. Frames and bands are set in seconds and hertz, and energy is relative to the clip's
    own, so that neither sampling rate nor volume matters.
    """
    import soundfile

    with soundfile.SoundFile(path) as file:
        rate = file.samplerate
        file.seek(max(0, file.frames - CLIP_SECONDS * rate) // 2)
        wave = file.read(CLIP_SECONDS * rate, always_2d=True).mean(axis=1)
    if not len(wave):
        raise ValueError("it holds no sound")
    size = round(FRAME_SECONDS * rate)
    frames = np.pad(wave, (0, max(0, 2 * size - len(wave))))
    frames = frames[: len(frames) // size * size].reshape(-1, size)
    power = np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2
    band = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700) / np.log1p(8_000 / 700) * (BANDS + 1)
    energy = power @ np.maximum(0, 1 - np.abs(band[:, None] - np.arange(1, BANDS + 1)))
    level = np.log(energy / (energy.mean() or 1) + 1e-4)
    return np.concatenate(
        [level.mean(axis=0), level.std(axis=0), np.abs(np.diff(level, axis=0)).mean(axis=0)]
    )


DESCRIBERS: dict[str, Callable[[str], Array]] = {"image": describe_image, "audio": describe_audio}


def describe_all(kind: str, paths: list[str | None], progress: Progress) -> tuple[Array, Array]:
    """The rows whose file could be read, and their float32 descriptions.

    A few bad files are absences. When most are bad the paths are probably wrong, which is an error.
    """

    def attempt(path: str) -> Array | str:
        try:
            if not Path(path).is_file():
                return "there is no such file"
            values = DESCRIBERS[kind](path)
        except Exception as error:  # Decoders raise errors of many types on damaged files.
            return str(error) or type(error).__name__
        return (
            values.astype(np.float32)
            if np.isfinite(values).all()
            else "it holds values that are not numbers"
        )

    listed = {row: path for row, path in enumerate(paths) if path}
    read, failed = {}, []
    pool = ThreadPoolExecutor(READERS)
    try:
        for done, (row, result) in enumerate(
            zip(listed, pool.map(attempt, listed.values()), strict=True)
        ):
            if done % 100 == 0:
                progress(done / len(listed), f"reading {kind} files")
            if isinstance(result, str):
                failed.append(f"{listed[row]}: {result}")
            else:
                read[row] = result
    finally:
        pool.shutdown(cancel_futures=True)
    if len(failed) > len(read):
        raise WundtError(
            f"{len(failed):,} of {len(listed):,} {kind} files cannot be read. The first is {failed[0]}."
        )
    return np.array(list(read), int), np.array(list(read.values()))
