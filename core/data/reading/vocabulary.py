"""The names under which columns are exported, in the spelling of `plain`, best first."""

# ruff: noqa: SIM905

import re
import unicodedata

from .options import Role


def plain(name: str) -> str:
    """Lower-case letters and digits, less a RecBole type or a unit: `User_ID:token` → `userid`."""
    bare = re.sub(r":(token|float)(_seq)?$|(?<=\w) ?[(\[][^()\[\]]*[)\]]$", "", name[:100].strip())
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", bare).lower())


def _marked_as_id(noun: str) -> list[str]:
    endings = ("id", "ids", "no", "nr", "number", "code", "key", "uuid", "idx")
    return [*(noun + ending for ending in endings), f"id{noun}"]


def _id_names(nouns: str, others: str) -> list[str]:
    """`userid` and `user` lead. A bare `customer` comes last, since it may hold a name."""
    main, *synonyms = nouns.split()
    names = [*_marked_as_id(main), main]
    for noun in synonyms:
        names += _marked_as_id(noun)
    return [*names, *others.split(), *synonyms]


_USERS = (
    "user customer reviewer member visitor client account buyer shopper listener reader viewer "
    "subscriber player student person profile cust kunde kunden nutzer benutzer utilisateur "
    "usuario cliente"
)
_ITEMS = (
    "item movie product business offering song book article track anime game recipe content video "
    "film hotel restaurant listing course podcast episode show app news job artist artikel produkt "
    "produit producto"
)
BY_ROLE: dict[Role, list[str]] = {
    "user": _id_names(_USERS, "uid authorid username customername"),
    "item": ["parentasin", "asin", *_id_names(_ITEMS, "stockcode sku isbn postid iid ean upc")],
    "rating": (
        "rating overall stars ratingsoverall starrating userrating reviewrating bookrating "
        "ratingvalue reviewscore ratings rate score bewertung note valoracion"
    ).split(),
    "count": (
        "count playcount plays listencount listens quantity qty clicks views purchases units "
        "weight menge"
    ).split(),
    "timestamp": (
        "timestamp unixreviewtime unixtime datetime eventtimestamp eventtime ts date time "
        "invoicedate orderdate purchasedate reviewdate reviewtime ratedat createdat created when "
        "epoch datum zeitstempel fecha"
    ).split(),
    "review": "reviewtext review reviewbody text comment comments".split(),
    "title": (
        "title movietitle booktitle itemtitle producttitle songtitle itemname productname "
        "moviename trackname songname name titel titre titulo"
    ).split(),
    "labels": (
        "labels genres categories tags topics keywords subjects label genre category tag topic "
        "subject class subcategory subgenre productcategory itemcategory categoryname kategorie "
        "categorie categoria"
    ).split(),
    "year": "year releaseyear yearofpublication publicationyear releasedate released jahr".split(),
    "text": (
        "description text summary overview plot synopsis abstract features feature beschreibung"
    ).split(),
    "image": "image imagepath imagefile picture photo poster cover thumbnail".split(),
    "audio": "audio audiopath audiofile sound clip".split(),
    "vector": "vector embedding embeddings emb factors".split(),
    "available": (
        "available isavailable availability instock stock listed stilllisted active isactive "
        "recommendable"
    ).split(),
    "segment": "segment country gender plan tier cohort".split(),
    "friends": "friends friendids following".split(),
    "score": (
        "score prediction predictedrating predicted pred est relevance probability rating"
    ).split(),
    "rank": "rank position ranking pos".split(),
}
# Used as labels where no column gives an item several.
FACETS = (
    "brand store manufacturer publisher author director artist maincategory department type "
    "producttype style color colour material cuisine city language"
).split()
# Taken for a rating or a count only if the values are numbers.
VAGUE = frozenset({"note", "rate", "score", "weight", "units"})
# Never guessed to be a segment.
PERSONAL = (
    r".*(name|email|phone|address|zip|zipcode|postcode|password|birthday|birthdate|dateofbirth|id)"
)

ID_NAMES = frozenset([*BY_ROLE["user"], *BY_ROLE["item"], "id", "title"])
NAMES = ID_NAMES.union(*BY_ROLE.values(), FACETS)
