import polars as pl
import pytest

from app.errors import InvalidInput
from app.mining.activities import load_vocabulary

BUILT_IN = load_vocabulary()


def in_tip(text, vocabulary=BUILT_IN):
    return {vocabulary.names[n] for n in vocabulary.in_tips(pl.Series([text]))["activity"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Best BURGERS in town!", {"food"}),
        ("a tiny café", {"food"}),
        ("dinner,then cocktails", {"food", "nightlife"}),
        ("周末来爬山看风景", {"sports", "sightseeing"}),
        ("晚上去KTV", {"nightlife"}),
        ("great salad bar", {"food"}),
        ("There is no food here", set()),
        ("food for thought", set()),
        ("a great barber in Barcelona", set()),
        ("hard to park", set()),
        ("A museum of paintings and sculpture, with a cafe", {"sightseeing"}),
        ("", set()),
        (None, set()),
    ],
)
def test_tips(text, expected):
    assert in_tip(text) == expected


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("fast food", ["food"]),
        ("place_of_worship", ["sightseeing"]),
        ("sports centre", ["sports"]),
        ("Coffee Shop", ["food"]),
        ("Sporting Goods Shop", ["shopping"]),
        ("Sports Bar", ["nightlife"]),
        ("Gym / Fitness Center", ["sports"]),
        ("Movie Theater", ["shows"]),
        ("历史古迹", ["sightseeing"]),
        ("北京菜", ["food"]),
        ("car park", []),
        ("Salon / Barber Shop", []),
    ],
)
def test_categories(label, expected):
    assert [
        BUILT_IN.names[n] for n in BUILT_IN.in_labels(pl.Series([label]))["activity"]
    ] == expected


def test_an_operators_file_replaces_the_built_in_one(tmp_path):
    file = tmp_path / "activities.toml"
    file.write_text('[activities.Bathing]\nwords = ["sauna", "баня", "温泉", ""]', "utf-8-sig")
    vocabulary = load_vocabulary(file)
    assert vocabulary.names == ["bathing"]
    for text in ("Two saunas", "Русская Баня", "この温泉は", "sea bathing"):
        assert in_tip(text, vocabulary) == {"bathing"}
    assert in_tip("it's pizza", vocabulary) == set()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("[activities", "line 1|end of document"),
        ("", "activities: Field required"),
        ('[activities.food]\nword = ["eat"]', "activities.food.word"),
        ('[activities.food]\nwords = "eat"', "valid list"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, content, cause):
    file = tmp_path / "activities.toml"
    if content is not None:
        file.write_text(content)
    with pytest.raises(InvalidInput, match=cause):
        load_vocabulary(file)
