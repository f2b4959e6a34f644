import gzip

import pytest

from core.data.reading import ReadOptions, Sources, read


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file of that name, compressed if the name says so."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return save


@pytest.fixture
def load(save):
    """Read tables that are given as text."""

    def load(
        interactions="user,item\nu1,a\nu1,b\nu2,c\n",
        items=None,
        users=None,
        test=None,
        media=None,
        **options,
    ):
        texts = {"interactions": interactions, "items": items, "users": users, "test": test}
        paths = {
            name: save(f"{name}.csv", text) for name, text in texts.items() if text is not None
        }
        return read(
            Sources(**paths, media=media), ReadOptions(**options.pop("options", {}), **options)
        )

    return load
