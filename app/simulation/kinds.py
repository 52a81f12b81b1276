"""The kinds of place that simulated people go to, and how they behave at each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    name: str
    categories: str
    """A regular expression for the POI categories of this kind."""

    stay_minutes: float
    peak_hours: tuple[float, ...]
    spread_hours: float
    summer_lift: float
    """How much likelier a visit is at midsummer, and less likely at midwinter, in log odds."""

    photos: float
    """The mean number taken by someone who checks in."""

    tips: tuple[str, ...]


LEISURE = (
    Kind(
        "history",
        "archaeolog|monument|memorial|church|cathedral|worship|temple|castle|palace|fort|ruin"
        "|historic|fountain|square|attraction|sight",
        stay_minutes=50,
        peak_hours=(10.5, 15.5),
        spread_hours=2.5,
        summer_lift=0,
        photos=5,
        tips=(
            "Come early: the sightseeing is best before the tour groups.",
            "So much history in one spot. The guided tour is worth it.",
            "Beautiful architecture, and good light for photos in the late afternoon.",
            "A landmark that lives up to the postcards.",
            "Book ahead and skip the queue.",
            "We came for a quick photo and stayed for an hour of sightseeing.",
        ),
    ),
    Kind(
        "art",
        "museum|galler",
        stay_minutes=95,
        peak_hours=(11, 14.5),
        spread_hours=2,
        summer_lift=-0.5,
        photos=2,
        tips=(
            "A wonderful museum. Allow two hours for the collection.",
            "The paintings upstairs are the best part of the exhibition.",
            "Take the audio guide, since the labels say little about the art.",
            "A good museum for a rainy day.",
            "The sculptures alone are worth the ticket.",
        ),
    ),
    Kind(
        "outdoors",
        r"\bpark\b|garden|viewpoint|beach|zoo|nature",
        stay_minutes=60,
        peak_hours=(9.5, 17),
        spread_hours=2.5,
        summer_lift=1.2,
        photos=4,
        tips=(
            "A lovely walk, with plenty of shade.",
            "Bring a picnic and stay for the sunset.",
            "Quiet enough for a morning run.",
            "The view is worth the walk.",
            "A good place to relax between sights.",
        ),
    ),
    Kind(
        "shopping",
        "shop|market|mall|store",
        stay_minutes=50,
        peak_hours=(11, 17.5),
        spread_hours=2,
        summer_lift=-0.3,
        photos=0.5,
        tips=(
            "Good shopping, if you can bear the crowds.",
            "We bought all our souvenirs here.",
            "Compare prices before you buy.",
            "Great for gifts, and there are bargains in the sales.",
        ),
    ),
    Kind(
        "food",
        "restaurant|cafe|food|ice_cream|bakery",
        stay_minutes=55,
        peak_hours=(13, 20),
        spread_hours=0.8,
        summer_lift=0,
        photos=0.7,
        tips=(
            "Delicious food and quick service.",
            "Come hungry. We ate here twice.",
            "There is a queue at lunch, but it moves fast.",
            "Leave room for dessert and coffee.",
            "The tastiest meal of our trip.",
        ),
    ),
    Kind(
        "nightlife",
        r"\bbar\b|\bpub\b|nightclub|theatre|concert|cinema",
        stay_minutes=85,
        peak_hours=(21.5,),
        spread_hours=1.4,
        summer_lift=0.4,
        photos=0.5,
        tips=(
            "Live music and a friendly crowd.",
            "A great night out. Have a drink first.",
            "It gets lively after ten. Good cocktails.",
            "We stayed for the music until they closed.",
        ),
    ),
)

LEISURE_NAMES = [kind.name for kind in LEISURE]

CATEGORIES = {
    "hotel": "hotel|hostel|guest_house|lodging",
    "station": "^station$|(train|railway|bus|metro).station|terminal|airport",
    **{kind.name: kind.categories for kind in LEISURE},
}
