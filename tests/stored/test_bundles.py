"""Every release must open these bundles, and give the answers of the release that made them.

They are of planted data, and the answers are those of `export lists`. Never make them again.
"""

import json
from pathlib import Path

from core import Reranker

HERE = Path(__file__).parent


def test_format_1():
    reranker = Reranker.load(HERE / "bundle-1" / "bundle")
    assert reranker.settings["rule"] == "broaden" and reranker.settings["cap"] == {"year": 3}
    lines = (HERE / "bundle-1" / "requests.jsonl").read_text("utf-8").splitlines()
    requests = [json.loads(line) for line in lines]
    assert len(requests) == 10
    for request in requests:
        assert reranker.rerank(request["history"], request["scores"]) == request["answer"]
