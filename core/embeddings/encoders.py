"""Pretrained encoders of text and images, named by a Hugging Face id or a local folder.

They are the optional extra `encoders`. Only safetensors weights are read, and no code that comes
with a model is fetched or run.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field

from ..arrays import Array
from ..data.inference import is_id
from ..errors import WundtError
from ..models import Progress

if TYPE_CHECKING:
    from PIL.Image import Image

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
IMAGE_MODEL = "facebook/dinov2-small"
NOT_INSTALLED = 'Pretrained encoders are an extra. In a clone of Wundt: pip install ".[encoders]"'
MAX_CHARACTERS = 1_000
MAX_TOKENS = 128
TEXTS_PER_BATCH = 64
_MODEL_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
"""What is downloaded: settings, vocabularies and weights. Neither code nor a pickle matches."""


def located(name: str) -> str:
    """A folder's absolute path, since a later build may run in another working directory."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


ModelName = Annotated[str, Field(min_length=1), AfterValidator(located)]


def installed() -> bool:
    return find_spec("transformers") is not None


def descriptions(items: pa.Table) -> list[str]:
    """Each item's title and text; empty where it has neither. An id is no title."""
    titles = items["title"] if "title" in items.column_names else items["item"]
    columns = [pc.if_else(is_id(titles, items["item"]), None, titles).to_pylist()]
    if "text" in items.column_names:
        columns.append(pc.utf8_slice_codeunits(items["text"], 0, MAX_CHARACTERS).to_pylist())
    return [". ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]


class TextEncoder:
    """A text's vector is the mean of its tokens', or the first token's if the model asks so."""

    def __init__(self, name: str) -> None:
        folder = fetch(name)
        self._model = _load_model(name, folder, "text", "input_ids")
        self._tokenizer = _load("AutoTokenizer", name, folder)
        pooling = folder / "1_Pooling" / "config.json"  # where sentence-transformers keeps it
        settings = orjson.loads(pooling.read_bytes()) if pooling.exists() else {}
        self._by_first_token = bool(settings.get("pooling_mode_cls_token"))

    def encode(self, texts: Sequence[str], progress: Progress) -> Array:
        """float32 (texts, the model's width), of unit length."""
        # Texts of like length share a batch, so that little of it is padding.
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        batches = []
        for start in range(0, len(distinct), TEXTS_PER_BATCH):
            progress(start / len(distinct), "reading text")
            batches.append(self._encode_batch(distinct[start : start + TEXTS_PER_BATCH]))
        rows = {text: row for row, text in enumerate(distinct)}
        return np.concatenate(batches)[[rows[text] for text in texts]]

    def _encode_batch(self, texts: list[str]) -> Array:
        import torch

        tokens = self._tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            states = self._model(**tokens).last_hidden_state
        if self._by_first_token:
            pooled = states[:, 0]
        else:
            pooled = (states * tokens["attention_mask"][:, :, None]).sum(1)
        return torch.nn.functional.normalize(pooled).numpy()


class ImageEncoder:
    """An image's vector is a transformer's class token, or a convolutional network's mean."""

    def __init__(self, name: str) -> None:
        folder = fetch(name)
        self._model = _load_model(name, folder, "image", "pixel_values")
        self._processor = _load("AutoImageProcessor", name, folder, backend="pil")

    def encode(self, image: "Image") -> Array:
        """float32 (the model's width,), of unit length."""
        import torch

        # Said outright, or an image that is three pixels high would be read as three channels.
        pixels = self._processor(image, input_data_format="channels_last", return_tensors="pt")
        with torch.inference_mode():
            states = self._model(pixel_values=pixels["pixel_values"]).last_hidden_state[0]
        is_feature_map = states.ndim == 3
        pooled = states.mean((1, 2)) if is_feature_map else states[0]
        return torch.nn.functional.normalize(pooled, dim=0).numpy()


def fetch(name: str) -> Path:
    """The model's folder. The hub is asked only for a model that is not on this machine yet."""
    if not installed():
        raise WundtError(NOT_INSTALLED)
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise WundtError(f"There is no folder {name} to load a model from.")
    try:
        weights = try_to_load_from_cache(name, "model.safetensors")
        return Path(
            snapshot_download(
                name, allow_patterns=_MODEL_FILES, local_files_only=isinstance(weights, str)
            )
        )
    except Exception as error:  # The hub's client raises errors of many types.
        raise WundtError(
            f"{name!r} is no folder, and could not be fetched from Hugging Face: {_gist(error)}"
        ) from error


def _load_model(name: str, folder: Path, kind: str, reads: str) -> Any:
    if not any(folder.glob("model*.safetensors")):
        raise WundtError(f"The model {name!r} has no safetensors weights, and no others are read.")
    model = _load("AutoModel", name, folder, use_safetensors=True, dtype="float32")
    # CLIP and the like hold one model for text and one for images.
    model = getattr(model, {"text": "text_model", "image": "vision_model"}[kind], model)
    if model.main_input_name != reads or model.config.is_encoder_decoder:
        raise WundtError(f"The model {name!r} is no {kind} encoder.")
    return model


def _load(auto_class: str, name: str, folder: Path, **keywords: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, auto_class).from_pretrained(
            folder, trust_remote_code=False, local_files_only=True, **keywords
        )
    except Exception as error:  # A damaged folder fails in many ways.
        raise WundtError(f"The model {name!r} cannot be loaded: {_gist(error)}") from error


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
