"""The names under which columns are exported, in the spelling of `plain`, best first."""

# ruff: noqa: SIM905

import re
import unicodedata

from .options import Role


def plain(name: str) -> str:
    """Lower-case letters and digits, less a RecBole type or a unit: `User_ID:token` → `userid`."""
    bare = re.sub(r":(token|float)(_seq)?$|(?<=\w) ?[(\[][^()\[\]]*[)\]]$", "", name[:100].strip())
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", bare).lower())


def words(name: str) -> list[str]:
    """`addToCart` and `ADD_TO_CART` → add, to, cart."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:100]))
    return re.findall(r"[^\W_]+", spaced.lower())


def is_marked_as_id(name: str) -> bool:
    return plain(name).endswith(("id", "key", "code", "sku", "isbn", "asin", "no", "number"))


def ends_like_a_time(name: str) -> bool:
    """Such as `paid_at` and `addedOn`."""
    return len(words(name)) > 1 and words(name)[-1] in ("at", "on", "ts")


def date_part(name: str) -> str | None:
    """`year`, `month` and so on, for a column that holds that part of a date."""
    found = re.fullmatch(r"(?:date|event|order)?(year|month|day|hour|minute|second)", plain(name))
    return found[1] if found else None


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
    "event": (
        "eventtype eventname event action actiontype behavior behaviour behaviortype "
        "interactiontype activitytype"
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
        "score scores prediction predictedrating predicted pred est relevance probability rating"
    ).split(),
    "rank": "rank position ranking pos".split(),
}
_NO_ONE_PERSON = "(?!.*(group|type|session|order|address|segment|phone|tax|status|zip|agent))"
_ID_ENDING = "id|no|nr|number|nummer|key"
_ITEM = "(item|product|movie|article|artikel|variant|track|song|book|listing|content)"
# Patterns of plain names that only suggest a role. The values must bear them out.
LOOSE: dict[Role, str] = {
    "user": (
        rf"{_NO_ONE_PERSON}.*({'|'.join(_USERS.split())}|anonymous|distinct).*"
        rf"({_ID_ENDING})"
    ),
    "item": rf"(?!(order|line)itemid).*({_ITEM}({_ID_ENDING}|code)|sku|asin|isbn\d*)",
    "rating": r"rating(?!s?(count|number|date|time|id)).*|.*(?<!average)(?<!avg)(rating|stars)",
    "count": r"(?!.*(review|display)).*(play|listen|view|click|visit|purchase)s?(count|cnt)",
    "outcome": (
        r"(is|was|has|did)?(click|like|purchas|bought|buy|conver|watch|complet|accept|book)[a-z]*"
        r"|label|target|y|outcome|response|reward|feedback|relevant|positive"
    ),
    "timestamp": r"(?!.*(release|birth|signup|regist)).*(date|time|datum).*",
    "title": rf".*{_ITEM}(name|title)",
    "labels": r".*(categor(y|ies)|genres?|tags|producttype)(name|names|code|path|tree|\d)?",
    "available": r"(is)?(open|live|enabled|published|visible|status|state)|.*(stock|inventory).*",
    "friends": r"(friend|follow|trust|contact|neighbo).*|user(id)?[2b]",
    "score": r".*(score|scores|rating)",
}
# A yes in such a column means that the item is gone.
GONE = r"(is)?(discontinued|closed|deleted|archived|removed|inactive|hidden|soldout|outofstock)"
LOOSE["available"] += f"|{GONE}"
QUANTITY = r"(?!.*(stock|refund|return|cancel|ship|back|avail)).*(quantity|qty|menge|anzahl).*"
VALUE = r".*(value|score|grade|points|vote)"
ANY_NAME = r".*(name|title|bezeichnung)"
NUMBERED_LABEL = r"(genre|category|tag|label|topic)(level|l)?\d+"
LABEL_ID = r"(tag|label|genre|category|topic|keyword)id"
ORDER = r"(order|invoice|transaction|basket|receipt)(id|no|number)"
ITEM_LISTS = (
    rf".*{_ITEM}(ids?|s|list)?|.*(skus|history|basket|sequence)"
    r"|.*(rec|recs|recommendations?|predictions?|top|rank)"
)
NO_FEEDBACK = (
    r".*(id|day|dow|week|weekend|month|hour|order|position|rank|number|price|slot|page|index|size"
    r"|mobile|seq)"
)
# Ids that stand for anybody, if they have far more rows than other ids.
NOBODY = frozenset(
    {"0", "-1", "0.0", "guest", "gast", "anonymous", "anon", "unknown", "null", "none", "nan"}
    | {"undefined", "n/a", "na", "-", "(not set)", "\\n", "00000000-0000-0000-0000-000000000000"}
)
# Used as labels where no column gives an item several.
FACETS = (
    "brand store manufacturer publisher author director artist maincategory department type "
    "producttype style color colour material cuisine city language"
).split()
# Kept whole, for a business rule to cap, also where they are used as labels.
GROUPS = [*FACETS, *"brandname brandid vendor seller sellerid supplier series category".split()]
# Taken for a rating or a count only if the values are numbers.
VAGUE = frozenset({"note", "rate", "score", "weight", "units"})
# Never guessed to be a segment.
PERSONAL = (
    r".*(name|email|phone|address|zip|zipcode|postcode|password|birthday|birthdate|dateofbirth|id)"
)

ID_NAMES = frozenset([*BY_ROLE["user"], *BY_ROLE["item"], "id", "title"])
NAMES = ID_NAMES.union(*BY_ROLE.values(), FACETS)
