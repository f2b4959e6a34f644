"""Runs one peer for benchmarks/backbones.py, in an environment that need not have Wundt.

python recommenders.py MODEL SEED ROWS.npz RESULT.npz
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

TOP = 100
WARM_UP_USERS = 20
TRANSFORMER_EPOCHS = {"SASRec": 83, "BERT4Rec": 63}
Trained = tuple[Callable[[], pd.DataFrame], Callable[[int, int], float] | None]
"""What makes every user's top list (user, item, score), and what predicts a rating."""


def best_unseen(
    rows: pd.DataFrame, items: np.ndarray, score: Callable[[int], np.ndarray]
) -> pd.DataFrame:
    lists = []
    for user, seen in rows.groupby("user")["item"]:
        scores = np.where(np.isin(items, seen), -np.inf, score(user))
        top = np.argsort(-scores)[:TOP]
        lists.append(np.c_[np.full(len(top), user), items[top], scores[top]])
    return pd.DataFrame(np.concatenate(lists), columns=["user", "item", "score"])


def with_surprise(name: str, rows: pd.DataFrame, seed: int) -> Trained:
    import surprise

    if name == "KNNBaseline":
        model = surprise.KNNBaseline(
            sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False
        )
    else:
        model = getattr(surprise, name)(random_state=seed)
    reader = surprise.Reader(rating_scale=(1, 5))
    data = surprise.Dataset.load_from_df(rows[["user", "item", "rating"]], reader)
    model.fit(data.build_full_trainset())
    items = rows["item"].unique().tolist()

    def score(user: int) -> np.ndarray:
        return np.array([model.predict(user, item, clip=False).est for item in items])

    def predict(user: int, item: int) -> float:
        return model.predict(user, item).est

    return partial(best_unseen, rows, np.array(items), score), predict


def with_cornac(name: str, rows: pd.DataFrame, seed: int) -> Trained:
    import cornac

    positives = [(user, item, 1.0) for user, item in zip(rows["user"], rows["item"], strict=True)]
    data = cornac.data.Dataset.from_uir(positives, seed)
    if name == "VAECF":
        model = cornac.models.VAECF(
            k=64, autoencoder_structure=[200], beta=0.2, n_epochs=100, seed=seed
        )
    else:
        model = cornac.models.BPR(
            k=64, max_iter=200, learning_rate=0.01, lambda_reg=0.01, seed=seed
        )
    model.fit(data)

    def score(user: int) -> np.ndarray:
        return model.score(data.uid_map[user])

    return partial(best_unseen, rows, np.array(data.item_ids), score), None


def with_rectools(name: str, rows: pd.DataFrame, seed: int) -> Trained:
    from rectools import models
    from rectools.dataset import Dataset

    table = pd.DataFrame({"user_id": rows["user"], "item_id": rows["item"], "weight": 1.0})
    # The rows are in order of time, which is all that the sequence models need.
    data = Dataset.construct(table.assign(datetime=pd.to_datetime(np.arange(len(rows)), unit="s")))
    if name == "EASE":
        model = models.EASEModel(regularization=500, recommend_n_threads=1)
    else:
        from pytorch_lightning import Trainer, seed_everything

        seed_everything(seed)
        is_warm_up = rows["user"].nunique() <= WARM_UP_USERS
        epochs = 1 if is_warm_up else TRANSFORMER_EPOCHS[name]

        def trainer() -> Trainer:
            return Trainer(
                max_epochs=epochs,
                accelerator="cpu",
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
            )

        shared: dict[str, Any] = {
            "n_blocks": 2,
            "n_heads": 2,
            "n_factors": 64,
            "session_max_len": 50,
            "get_trainer_func": trainer,
        }
        if name == "SASRec":
            model = models.SASRecModel(**shared)
        else:
            model = models.BERT4RecModel(mask_prob=0.2, **shared)
    model.fit(data)

    def recommend() -> pd.DataFrame:
        lists = model.recommend(rows["user"].unique(), data, k=TOP, filter_viewed=True)
        return lists.rename(columns={"user_id": "user", "item_id": "item"})

    return recommend, None


def main() -> None:
    peer, seed, source, target = sys.argv[1:]
    library, name = peer.split()
    train = {"Surprise": with_surprise, "Cornac": with_cornac, "RecTools": with_rectools}[library]
    stored = np.load(source)
    rows = pd.DataFrame({column: stored[column] for column in ("user", "item", "rating")})

    # Imports and compiled code load before the clock starts.
    warm_up, _ = train(name, rows[rows["user"] < WARM_UP_USERS], 0)
    warm_up()

    started = time.process_time()
    recommend, predict = train(name, rows, int(seed))
    lists = recommend()
    seconds = time.process_time() - started

    lists = lists.sort_values("user", kind="stable")
    ratings = [predict(*pair) for pair in stored["asked"].tolist()] if predict else []
    columns = {column: lists[column] for column in ("user", "item", "score")}
    np.savez(target, seconds=seconds, ratings=ratings, **columns)


if __name__ == "__main__":
    main()
