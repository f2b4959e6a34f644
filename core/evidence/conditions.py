"""The small print of a result: what it was measured on, and which backbones differ in that."""

import numpy as np

from ..closures import CLOSURES
from ..data.dataset import Facts
from ..engine import Engine
from ..evaluation.protocols import CANDIDATE_WORDS, Protocol
from ..ranking.candidates import MIN_HISTORY
from ..settings import Settings


def conditions(
    engine: Engine, settings: Settings, protocol: Protocol = "full", cut: str = ""
) -> str:
    """The split, candidates, threshold and users behind a table. `cut` stands in for K."""
    dataset = engine.dataset
    held_out = engine.panel.held_out
    candidates = CANDIDATE_WORDS[protocol].format(pool=engine.manifest.plan.pool)
    liked = "any held-out item"
    if dataset.liked_from is not None:
        liked = f"a held-out item rated {dataset.liked_from:g} or more"
        if held_out.liked is not None:
            liked += ", or unrated with an event of a liked type"
    elif held_out.liked is not None:
        liked = "a held-out item with an event of a liked type"
    with_likes = len(np.unique(held_out.owners[dataset.liked(held_out)]))
    sentences = [
        split_words(dataset.facts),
        f"Candidates: {candidates}, cut at K = {cut or settings.k}.",
        f"Liked: {liked}.",
        f"Users: {engine.panel_words}; accuracy is over the {with_likes:,} with a liked item.",
    ]
    if settings.business:
        sentences.append(
            f"Business rules: {', '.join(settings.business.phrases())}. "
            "The backbone's list obeys them too."
        )
    if newcomers := np.count_nonzero(engine.panel.histories.lengths < MIN_HISTORY):
        sentences.append(
            f"The {newcomers:,} with under {MIN_HISTORY} items keep the backbone's list."
        )
    built = engine.is_built(*engine.stages_for(settings))
    if built and not engine.panel.protocol_refusal(settings.backbone, protocol):
        about_backbone = (
            _fewer_users(engine, settings, protocol),
            _inside_closure(engine, settings, protocol),
            engine.forecast_words(settings),
        )
        sentences += filter(None, about_backbone)
    return " ".join(sentences)


def _fewer_users(engine: Engine, settings: Settings, protocol: Protocol) -> str | None:
    """The counts of a backbone that has no list for some users."""
    has_list = engine.panel.has_list(settings.backbone)
    if has_list.all():
        return None
    words = f"{engine.runs[settings.backbone].title} has lists for {has_list.sum():,} of the users"
    if with_likes := np.count_nonzero(engine.panel.truth(settings, protocol).n_liked):
        words += f", and its accuracy is over {with_likes:,}"
    return f"{words}."


def split_words(facts: Facts) -> str:
    """The split's name, and whether it lets models see the future."""
    words = f"Split: {facts.split}."
    if not facts.later_share:
        return words
    share = f"{facts.later_share:.0%}" if facts.later_share >= 0.01 else "under 1%"
    return (
        f"{words} Models also train on other users' later rows ({share} of training, for the "
        "average held-out row), which can flatter accuracy; a cut-off date prevents that."
    )


def _inside_closure(engine: Engine, settings: Settings, protocol: Protocol) -> str | None:
    """Worth telling, because inside a closure unexpectedness is zero."""
    distance = engine.panel.judged_candidates(settings, protocol).distance
    if distance is None or not len(distance):
        return None
    title = engine.runs[settings.backbone].title
    shape = CLOSURES[settings.closure].title.lower()
    return f"{(distance <= 0).mean():.0%} of {title}'s candidates are inside the {shape}."


def caveat(
    engine: Engine, settings: Settings, backbone: str, protocol: Protocol = "full"
) -> str | None:
    """Why this backbone is measured otherwise than the rest, if it is."""
    run = engine.runs[backbone]
    available = engine.as_built(settings.but(backbone=backbone))
    reasons = []
    if run.imported:
        # Without the embedder, so that what its vectors have seen is not laid to the backbone.
        reasons.append(_import_caveat(engine, available.but(embedder=""), protocol))
    if backbone == settings.backbone:  # It holds for all of them, and is said once.
        reasons.append(_vectors_caveat(engine, available))
    if any(reasons):
        return " ".join(filter(None, reasons))
    if available.embedder != settings.embedder:
        return f"{run.title} has no closures yet, so α does nothing."
    return None


def _vectors_caveat(engine: Engine, settings: Settings) -> str | None:
    if vectors := engine.suspect_vectors(settings):
        return (
            f"Whatever uses the vectors “{vectors}” gets no accuracy figures, because they may "
            "have seen the held-out rows. Import them again, and say what they were trained on."
        )
    for stage in engine.stages_for(settings):
        own = engine.manifest.vectors.get(stage.subject)
        if stage.kind == "embedder" and own and own.until:
            return (
                f"Only rows after {own.until:%Y-%m-%d} are judged, "
                f"because the vectors “{stage.subject}” have seen the rest."
            )
    return None


def _import_caveat(engine: Engine, settings: Settings, protocol: Protocol) -> str | None:
    run = engine.runs[settings.backbone]
    assert run.imported
    if refusal := engine.panel.protocol_refusal(run.name, protocol):
        return refusal
    truth = engine.panel.truth(settings, protocol)
    if not truth.known:
        why = "it may have seen the held-out rows"
        if run.imported.training:
            why = "the training rows have changed since"
        return f"{run.title} gets no accuracy figures, because {why}."
    if run.imported.until:
        return (
            f"{run.title} is judged only on rows after {run.imported.until:%Y-%m-%d} "
            f"({np.count_nonzero(truth.n_liked):,} users), "
            "so its accuracy is not comparable with the other backbones'."
        )
    pool_sizes = engine.panel.judged_candidates(settings, protocol).pool_sizes
    if unscored := np.count_nonzero(pool_sizes == 0):
        return (
            f"{run.title} has no scores for {unscored:,} users, "
            "so its figures are for other people than the rest."
        )
    return None


def caveats(engine: Engine, settings: Settings, protocol: Protocol = "full") -> dict[str, str]:
    """By backbone, for the built ones that have one."""
    found = {name: caveat(engine, settings, name, protocol) for name in engine.built_backbones()}
    return {name: text for name, text in found.items() if text}
