"""Item n has the class n % 3. Interactions do not tell it, so only the branches can find it."""

import numpy as np
import pyarrow as pa
import pytest
import soundfile
from PIL import Image

from core.data.dataset import Shape
from core.data.tables import Tables
from core.embeddings.media import describe_audio, describe_image
from core.embeddings.multimodal import Multimodal
from core.embeddings.neighbours import neighbours
from core.errors import WundtError
from tests.embeddings.given import as_given

N = 48
CLASSES = np.arange(N) % 3
MIN_AGREEMENT = 0.75
"""Chance is a third, and training reaches 0.93 or more."""
WORDS = [
    ["ocean", "wave", "sail", "海"],
    ["castle", "sword", "king", "城"],
    ["robot", "laser", "orbit", "星"],
]


def stripes(kind, rng):
    """The class is the direction of the stripes. Colour, phase, spacing and size are noise."""
    y, x = np.mgrid[: rng.integers(60, 80), : rng.integers(60, 80)]
    wave = np.sin([x, y, x + y][kind] * rng.uniform(0.4, 0.6) + rng.uniform(0, 7))
    pixels = rng.uniform(100, 150, 3) + 70 * wave[..., None] + rng.normal(0, 8, (*x.shape, 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def tone(kind, rng, rate):
    """The class is the register. Exact pitch, volume and length are noise."""
    t = np.arange(int(rate * rng.uniform(0.3, 0.6))) / rate
    hertz = [200, 700, 2_000][kind] * rng.uniform(0.95, 1.05)
    wave = np.sin(2 * np.pi * hertz * t) + rng.normal(0, 0.03, len(t))
    return rng.uniform(0.05, 0.7) * wave


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("media"), np.random.default_rng(0)
    images = [str(folder / f"{n}.{['png', 'jpg'][n % 2]}") for n in range(N)]
    sounds = [str(folder / f"{n}.{['wav', 'flac'][n % 2]}") for n in range(N)]
    for kind, image, sound, rate in zip(
        CLASSES, images, sounds, rng.choice([16_000, 44_100], N), strict=True
    ):
        stripes(kind, rng).save(image)
        soundfile.write(sound, tone(kind, rng, rate), rate)
    return {
        "image": images,
        "audio": sounds,
        "text": [" and ".join(rng.choice(WORDS[kind], 3, replace=False)) for kind in CLASSES],
        "vector": (1e4 + np.eye(3, 7)[CLASSES] + rng.normal(0, 0.05, (N, 7)))
        .astype(np.float32)
        .tolist(),
    }


def fit(columns, epochs=3, seed=0):
    """The last six items have no interaction."""
    ids = [f"{n:02}" for n in range(N)]
    tables = Tables(
        pa.table({"user": ["u"] * (N - 6), "item": ids[:-6]}), pa.table({"item": ids, **columns})
    )
    return Multimodal.train(as_given(tables, "none").training, {"epochs": epochs, "seed": seed})


def agreement(vectors, rows):
    return np.mean(CLASSES[neighbours(vectors, rows, 5)[0]] == CLASSES[rows, None])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["image", "audio", "text", "vector"])
def test_each_branch_alone_finds_the_classes_even_of_untouched_items(columns, kind, seed):
    result = fit({kind: columns[kind]}, seed=seed)
    assert agreement(result.arrays["vectors"], np.arange(N)) > MIN_AGREEMENT
    assert agreement(result.arrays["vectors"], np.arange(N - 6, N)) > MIN_AGREEMENT
    assert result.curve[-1][1] < result.curve[0][1]


def test_every_modality_moves_the_embedding(columns):
    """The last five items are copies of item 0, and four of them take one modality from item 1."""
    mixed = {
        kind: [*values[:-5], *(values[int(kind == other)] for other in columns), values[0]]
        for kind, values in columns.items()
    }
    vectors = fit(mixed).arrays["vectors"]
    gaps = np.linalg.norm(vectors[-5:] - vectors[0], axis=1)
    assert gaps[:4].min() > 0.1 and gaps[4] < 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_training_lets_an_item_with_only_a_sound_meet_those_with_only_a_picture(columns, seed):
    images, sounds = list(columns["image"]), list(columns["audio"])
    images[-6:], sounds[-12:-6] = [None] * 6, [None] * 6
    vectors = fit({"image": images, "audio": sounds}, 10, seed).arrays["vectors"]
    cosines = vectors[-6:] @ vectors[-12:-6].T
    same = CLASSES[-6:, None] == CLASSES[-12:-6]
    assert cosines[same].mean() > cosines[~same].mean() + 0.15  # Untrained branches give no gap.


def test_unreadable_files_are_counted_absences(columns, tmp_path):
    (tmp_path / "junk").write_bytes(b"not media")
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), 8_000)
    soundfile.write(tmp_path / "nan.wav", np.full(900, np.nan), 8_000, "FLOAT")
    Image.open(columns["image"][0]).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:300])
    images, sounds = list(columns["image"]), list(columns["audio"])
    images[:5] = [*(str(tmp_path / name) for name in ("junk", "cut.png", "absent.png", "")), None]
    sounds[5:8] = [str(tmp_path / name) for name in ("junk", "empty.wav", "nan.wav")]
    result = fit({"image": images, "audio": sounds})
    assert result.notes[0].startswith("7 items name a file that cannot be read")
    assert agreement(result.arrays["vectors"], np.arange(8)) > MIN_AGREEMENT


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (
            {"image": ["nowhere.png"] * N},
            "48 of 48 image files cannot be read. The first is nowhere.png: there is no",
        ),
        (
            {"vector": [[1.0, 2.0]] * (N - 1) + [[1.0]]},
            "item '00' has 2 numbers, but that of '47' 1",
        ),
        ({"vector": [[1.0, None]] + [[1.0, 2.0]] * (N - 1)}, "item '00' has a missing or infinite"),
        ({"vector": [[1.0, 2.0]] * N, "text": ["the same"] * N}, "tell items apart"),
    ],
)
def test_bad_input_names_its_cause(column, message):
    with pytest.raises(WundtError, match=message):
        fit(column)


def test_declines_data_without_any_modality():
    assert "needs titles" in Multimodal.declines(
        Shape(users=9, items=9, rows=20, item_columns=("item",))
    )


def test_the_same_picture_in_any_mode_has_the_same_description(tmp_path):
    grey = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (64, 1))
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(grey).save(tmp_path / "grey.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(grey).convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(np.dstack([0 * grey, 255 - grey])).save(tmp_path / "ink on nothing.png")
    Image.fromarray(np.rot90(grey)).save(tmp_path / "turned.png", exif=turned)
    for path in tmp_path.iterdir():
        np.testing.assert_allclose(
            describe_image(path), describe_image(tmp_path / "grey.png"), atol=1e-6
        )


def test_rate_volume_and_channels_do_not_change_a_sound(tmp_path):
    def described(hertz, rate, volume, channels):
        wave = volume * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)
        soundfile.write(tmp_path / "a.wav", np.tile(wave[:, None], channels), rate)
        return describe_audio(tmp_path / "a.wav")

    np.testing.assert_allclose(
        described(440, 16_000, 0.9, 1), described(440, 48_000, 0.05, 2), atol=0.02
    )
    assert np.abs(described(440, 16_000, 0.9, 1) - described(880, 16_000, 0.9, 1)).max() > 5
    assert np.isfinite(described(440, 8_000, 0, 1)).all()
