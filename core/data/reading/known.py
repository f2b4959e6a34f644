"""Public datasets as they are downloaded. Columns that `roles` can guess are not repeated here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .options import Role

_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_ASIN = r"(B[0-9A-Z]{9}|\d{9}[\dX])"

# The names that a table of each kind has in a zip or folder, best first, without their endings.
NAMES = {
    "interactions": (
        r"u\.data|.*\.inter|train_triplets|kaggle_visible_evaluation_triplets",
        r"(.*[_ -])?(ratings?|interactions?)",
        r"(.*[_ -])?reviews?|reviews_.*",
        r"(.*[_ -])?(events|transactions|orders|purchases|plays|train|tip)",
    ),
    "test": (r"(.*[_ .-])?(test|valid|validation)([_ .-].*)?",),
    "items": (
        r"u\.item|.*\.item|unique_tracks|meta_.*|metadata",
        r"(.*[_ -])?(items?|movies?|films|products|books|songs|articles|business|offering"
        r"|catalog(ue)?)",
    ),
    "users": (r"u\.user|.*\.user", r"(.*[_ -])?(users?|customers)"),
}
FORMATS = "csv|tsv|tab|txt|dat|json|jsonl|ndjson|parquet|pq|xlsx|xlsm|xls"
ENDINGS = rf"(\.({FORMATS}))?(\.gz)?"

# Million Song's genres are keyed by track and its plays by song: `unique_tracks.txt` joins them.
TRACKS_FILE = r"unique_tracks.*"
GENRES_FILE = r".*\.cls(\.gz)?"
TRACK_COLUMN = "track"


@dataclass(frozen=True)
class Headerless:
    """A file without column names, recognised by its name and its first row.

    Both are patterns. The row is matched with tabs between its fields.
    """

    name: str
    row: str
    columns: str
    separator: str | None = None


HEADERLESS = (
    # MovieLens and MovieTweetings
    Headerless(
        r"u\.item.*", r"\d+(\t[^\t]*){23}", f"item title release_date video_date url {_GENRES}", "|"
    ),
    Headerless(r"u\.user.*", r"\d+(\t[^\t]*){4}", "user age gender occupation zip", "|"),
    Headerless(r"users\.dat.*", r"\d+\t[MF](\t[^\t]*){3}", "user gender age occupation zip"),
    Headerless(r"users\.dat.*", r"\d+\t\d+", "user twitter_id"),
    Headerless(r"tags\.dat.*", r"\d+\t\d+\t[^\t]*\t\d+", "user item tag timestamp"),
    # Million Song
    Headerless(TRACKS_FILE, r"TR\w+\tSO\w+\t.*", "track song artist title", "<SEP>"),
    Headerless(GENRES_FILE, r"TR\w+\t.*", "track genre genre_2", "\t"),
    Headerless(r".*", r"\w+\tSO[0-9A-Z]{16}\t\d+", "user song play_count"),
    Headerless(r".*triplets.*", r"[^\t]+\t[^\t]+\t\d+", "user song play_count"),
    # Amazon 2018, ratings only
    Headerless(r".*", rf"{_ASIN}\tA[0-9A-Z]+\t[\d.]+\t\d+", "asin user rating timestamp"),
)


@dataclass(frozen=True)
class Signature:
    """A table recognised by its columns. With `only`, those not named in `roles` are ignored."""

    columns: frozenset[str]
    roles: Mapping[str, Role] = field(default_factory=dict)
    only: bool = False


SIGNATURES = (
    # Amazon 2023 and TripAdvisor: `title` is the review's, not the item's.
    Signature(frozenset({"parent_asin", "user_id"}), {"parent_asin": "item", "title": "ignore"}),
    Signature(frozenset({"offering_id", "author.id"}), {"title": "ignore"}),
    # Yelp's users
    Signature(
        frozenset({"user_id", "yelping_since"}),
        {
            "user_id": "user",
            "friends": "friends",
            "review_count": "segment",
            "average_stars": "segment",
        },
        only=True,
    ),
)

# Tables with one of these columns were scraped from web pages, and hold leftover HTML.
SCRAPED = frozenset({"asin", "parent_asin"})
# In any brackets, such as (not set) and <missing>.
NOT_LABELS = frozenset(
    {
        "", "no genres listed", "unknown", "n/a", "#n/a", "null", "none", "nan", "-", "\\n", "?",
        "missing", "not set", "blank", "empty", "undefined", "unspecified", "not specified",
        "uncategorized", "uncategorised", "not available", "not provided", "no category", "tbd",
    }
)  # fmt: skip


def named(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name, re.IGNORECASE) is not None
