"""What names and categories say about a place: its kind, and whether it is worth a visit."""

import polars as pl

# The words that end a name, and what they make of it. Null: the word misleads in this phrase.
_LAST_WORDS: dict[str | None, str] = {
    None: "(fire|police|power|gas|petrol|service|filling|radio|pumping|charging|space) station"
    "|(car|business|industrial|office|retail|trailer) park|^subway"
    "|(salad|juice|nail|snack|sushi|noodle|espresso|coffee|dessert) bar"
    "|(meat|foods?|mini) market|加油站|收费站",
    "airport": "airport|flughafen|lentoasema|机场|空港|航站楼"
    r"|(terminal|concourse) [0-9a-z]|gate [a-z]?[0-9]+",
    "station": "station|terminal|terminus|subway|airtrain( stop)?|(haupt)?bahnhof|hbf|bus stop"
    "|站|駅",
    "hotel": "motel|suites|guest ?house|酒店|宾馆|ホテル",
    "hostel": "hostel",
    "museum": "museum|[a-zäö]*museo|博物馆|博物院|博物館|美术馆|美術館",
    "gallery": "gallery",
    "park": "park|[a-zäö]*puisto|公园|公園",
    "garden": "gardens|botanic(al)? garden",
    "zoo": "zoo|动物园|動物園",
    "aquarium": "aquarium",
    "beach": "beach",
    "square": "square|广场",
    "bridge": "bridge",
    "castle": "castle",
    "monument": "monument|memorial|statue",
    "place of worship": "church|cathedral|chapel|basilica|abbey|mosque|synagogue|temple|shrine"
    "|寺|神社|教堂",
    "theatre": "theat(re|er)|playhouse|opera( house)?|(concert|music) hall|剧院",
    "cinema": "cinemas?|电影院",
    "stadium": "stadium|arena|ballpark|体育场|体育馆",
    "library": "library|图书馆",
    "university": "university|college|大学",
    "hospital": "hospital|医院",
    "market": "market|市场",
    "mall": "mall|shopping cent(re|er)|购物中心",
    "shop": "shop|store|bookstore|supermarket",
    "restaurant": "restaurant|diner|bistro|brasserie|grill|pizza|pizzeria|steakhouse|trattoria"
    "|deli|delicatessen|burgers?|sushi|bbq|餐厅",
    "cafe": "caf[eé]|coffee( shop| house)?|bakery|咖啡馆?",
    "bar": "bar|pub|tavern|saloon|brewery|酒吧",
}
# Languages that put the kind first.
_FIRST_WORDS: dict[str | None, str] = {
    "airport": "a[eé]roport[o]?|aeropuerto|flughafen",
    "station": "gare|estaci[oó]n|esta[cç][aã]o|stazione|bahnhof",
    "museum": "museum|mus[eé]e|muse[ou]",
    "square": "piazza|praça",
    "park": "parc|parque|parco|jardin",
    "restaurant": "restaurante?|ristorante|ravintola|trattoria|pizzeria",
    "cafe": "caf+[eéè]",
}
# A hotel says so anywhere in its name, and is often named after a sight or an airport.
_HOTEL = (
    r"\b(h[oô]tels?|hotelli|hilton|marriott|sheraton|hyatt|westin|radisson|novotel|doubletree"
    r"|(holiday|hampton|premier|comfort|days) inn|best western|travelodge)\b"
)
_NO_HOTEL = r"^h[oô]tel (de ville|des |dieu)|\b(bar|caf[eé]|restaurant|museum|station)$"
_ASIDE = r"\s*[(（,@].*|\s(at|of|on|in)\s.*"  # "Museum of Transport", "Bar (Hotel Roma)"
_BRANCH = r"\s[-–]\s.*"  # "Bronx Zoo - Lions", but also "42nd Street - Times Square Station"

_SIGHT = (
    "attraction|landmark|museum|gallery|castle|palace|fort|ruins|archaeological|historic(al)?"
    "|monument|viewpoint|tower|lighthouse|zoo|aquarium|amusement|park|gardens?|nature reserve"
    "|beach|peak|waterfall|island|square|bridge|worship|church|cathedral|temple|shrine|mosque"
    "|synagogue|monastery|theat(re|er)|arts? cent(re|er)|concert|opera|stadium|mall|market(place)?"
    "|department store|library|cultural|planetarium|fountain|lake|pier|volcano|glacier|cave"
    "|observatory|(shopping|pedestrian|ski) (area|street)"
)
_ERRAND = (
    "kiosk|atm|bank|toilets|parking|car park|fuel|charging|bench|vending|recycling|post|office"
    "|company|convenience|supermarket|pharmacy|chemist|doctors|dentist|clinic|hospital|school"
    "|kindergarten|police|hairdresser|beauty|optician|laundry|car|rental|repair|taxi|information"
    "|stop|platform|entrance|residential|apartments?|industrial|warehouse|vacant|plaque|embassy"
    "|funeral|tailor|locksmith|hardware|doityourself|furniture|agency|bureau|phone|veterinary"
    "|medical|social facility|coworking|courthouse|prison|fire station|health services|gym|fitness"
)
SIGHT_WORTH, PLAIN_WORTH, ERRAND_WORTH = 5.0, 1.0, 0.2


def category_from_name(name: pl.Expr) -> pl.Expr:
    """The kind of place that a name states plainly, or null. "Park Hotel" is a hotel."""
    whole = name.str.to_lowercase().str.replace_all("_", " ").str.replace(_ASIDE, "")
    return pl.coalesce(_kind(whole.str.replace(_BRANCH, "")), _kind(whole))


def _kind(words: pl.Expr) -> pl.Expr:
    words = words.str.strip_chars(" .")
    is_hotel = words.str.contains(_HOTEL) & ~words.str.contains(_NO_HOTEL)
    return pl.coalesce(
        pl.when(is_hotel).then(pl.lit("hotel")),
        # Chinese and Japanese put no space before the last word.
        _look_up(words, _LAST_WORDS, "(?:^|[^a-zà-ž0-9])(?:{})$"),
        _look_up(words, _FIRST_WORDS, "^(?:{}) "),
    )


def _look_up(words: pl.Expr, table: dict[str | None, str], frame: str) -> pl.Expr:
    """The key of the pattern that matches earliest, with all of them set in `frame` as one."""
    groups = "|".join(f"(?<_{n}>{pattern})" for n, pattern in enumerate(table.values()))
    keys = (
        pl.when(pl.field(f"_{n}").is_not_null()).then(pl.lit(key, pl.String))
        for n, key in enumerate(table)
    )
    found = words.str.extract_groups(frame.format(groups))
    return found.struct.with_fields(key=pl.coalesce(keys)).struct.field("key")


def split_categories(category: pl.Expr) -> pl.Expr:
    """The list that a cell of one or more categories holds."""
    parts = category.str.split("|").list.eval(pl.element().str.strip_chars())
    return parts.list.filter(pl.element() != "")


def main_category(category: pl.Expr) -> pl.Expr:
    """The first of several categories split by "|", as lower-case words."""
    first = category.str.extract(r"^([^|]*)").str.to_lowercase()
    return first.str.replace_all("_", " ").str.strip_chars()


def worth(category: pl.Expr) -> pl.Expr:
    """How likely a place of this category is to be what people came for, against a plain one."""
    main = main_category(category)
    return (
        pl.when(main.str.contains(rf"\b({_ERRAND})\b"))
        .then(ERRAND_WORTH)
        .when(main.str.contains(rf"\b({_SIGHT})\b"))
        .then(SIGHT_WORTH)
        .otherwise(PLAIN_WORTH)
    )
