import re

from playwright.sync_api import expect

from tests.browser.village import MARKUP
from tests.support.service import ok

COLOSSEUM = "/#map=12.49220,41.89020,17"
VATICAN = "/#map=12.45390,41.90400,17"


def names(response):
    return [feature["properties"]["name"] for feature in response.value.json()["features"]]


def answered(visitor, part):
    return visitor.page.expect_response(
        lambda it: re.search(f"/locations.*{part}.*limit=10$", it.url)
    )


def test_it_opens_on_the_data_and_follows_the_view(city, visit):
    visitor = visit(city)
    page = visitor.page
    expect(visitor.names_in("Top places")).to_have_count(10)
    expect(page.locator(".pin.numbered")).to_have_count(10)
    expect(visitor.section("Popular routes").locator("li")).to_have_count(5)
    expect(visitor.section("Experts").locator("li")).to_have_count(5)
    expect(page.locator("path.arrow").first).to_be_attached()
    expect(page.locator(".tiles-paths .leaflet-tile-loaded").first).to_be_attached()
    visitor.audit()

    opening = visitor.address()["map"]
    visitor.section("Popular routes").get_by_role("button").first.click()
    expect(page).not_to_have_url(re.compile(opening))
    page.go_back()
    expect(page).to_have_url(re.compile(opening))
    page.locator(".speck").first.dispatch_event("click")
    expect(page.get_by_role("article")).to_contain_text("Visitors")

    page.goto(COLOSSEUM)
    expect(visitor.names_in("Top places")).to_contain_text(["Colosseum"])
    expect(visitor.section("Top places")).not_to_contain_text("Pantheon")
    page.get_by_role("application").focus()
    with answered(visitor, "bbox"):
        page.keyboard.press("ArrowLeft")
    assert float(visitor.address()["map"].split(",")[0]) < 12.4922

    page.goto("/#map=12.48,41.89,5")
    expect(visitor.names_in("Top cities")).to_have_count(1)
    page.goto("/#map=-30,10,12")
    visitor.sees("Try a wider area")


def test_filters_live_in_the_address(city, visit):
    visitor = visit(city)
    for label, value in [("Activity", "sightseeing"), ("Category", "church")]:
        with answered(visitor, f"{label.lower()}={value}") as response:
            visitor.field(label).select_option(value)
        expect(visitor.names_in("Top places")).to_have_text(names(response))
    visitor.button("When").click()
    with answered(visitor, "when=morning") as response:
        visitor.button("Morning").click()
    found = names(response)
    assert found
    visitor.audit()

    visitor.page.reload()
    expect(visitor.names_in("Top places")).to_have_text(found)
    visitor.page.go_back()
    visitor.page.go_back()
    expect(visitor.field("Category")).to_have_value("")
    expect(visitor.field("Activity")).to_have_value("sightseeing")


def test_a_search_leads_to_a_card_and_back_by_keyboard(city, visit):
    visitor = visit(city, VATICAN, color_scheme="dark")
    page = visitor.page
    visitor.field("Search by name").press_sequentially("panth")
    expect(visitor.names_in("Search results")).to_have_text(["Pantheon"])
    result = visitor.section("Search results").get_by_role("link")
    result.press("Enter")

    card = page.get_by_role("article")
    expect(card).to_be_focused()
    expect(card.get_by_role("heading").first).to_have_text("Pantheon")
    expect(card).to_contain_text(re.compile(r"Typical stay\d+"))
    expect(card.get_by_role("img", name="Busiest")).to_be_visible()
    for title in ("What people do", "Where people go next", "Often on the same trip", "Tips"):
        expect(visitor.section(title).locator("li").first).to_be_visible()
    expect(page.locator(".pin.chosen")).to_be_in_viewport()
    visitor.audit()

    page.keyboard.press("Escape")
    expect(result).to_be_focused()


def test_near_me_on_a_phone(city, visit):
    here = {"longitude": 12.4922, "latitude": 41.8902}
    visitor = visit(city, phone=True, geolocation=here, permissions=["geolocation"])
    visitor.button("Near me").click()
    nearby = visitor.section("Top places near you")
    expect(nearby.get_by_role("link", name="Colosseum")).to_contain_text(re.compile(r"\d\sm away"))
    visitor.audit()

    last = nearby.get_by_role("link").nth(7)
    expect(last).not_to_be_in_viewport()
    visitor.button("Expand the panel").hover()
    visitor.page.mouse.down()
    visitor.page.mouse.move(180, 200)
    visitor.page.mouse.up()
    expect(last).to_be_in_viewport()


def test_a_late_answer_does_not_replace_a_newer_one(city, visit):
    visitor, held = visit(city), []
    visitor.settle()
    visitor.page.route(re.compile(r"/locations\?bbox=12\.48"), lambda route: held.append(route))
    with visitor.page.expect_request(re.compile(r"/locations\?bbox=12\.48")):
        visitor.page.goto(COLOSSEUM)
    visitor.page.goto(VATICAN)
    visitor.settle()
    held[0].fulfill(response=held[0].fetch())
    visitor.page.evaluate("fetch('/healthz').then(() => new Promise(requestAnimationFrame))")
    shown = visitor.names_in("Top places").all_inner_texts()
    assert "Vatican Museums" in shown
    assert "Colosseum" not in shown


def test_it_carries_on_when_tiles_or_answers_fail(city, visit):
    visitor = visit(city, path=None)
    about = ok(city.client.get("/about")) | {"tile_url": "/gone/{z}/{x}/{y}", "simulated": True}
    visitor.page.route("**/about", lambda route: route.fulfill(json=about))
    visitor.page.route("**/locations?*", lambda route: route.abort(), times=1)
    visitor.expect_refusal("/gone/")
    visitor.expect_refusal("/locations")
    visitor.page.goto("/")
    visitor.sees("The base map is unavailable")
    visitor.sees("simulated")
    expect(visitor.page.get_by_role("alert")).to_contain_text("cannot be reached")
    visitor.button("Try again").click()
    expect(visitor.names_in("Top places")).to_have_count(10)


def test_names_stay_text_on_both_sides_of_the_antimeridian(village, visit):
    visitor = visit(village)
    pins = visitor.page.locator(".pin.numbered")
    expect(pins).to_have_count(4)
    for pin in pins.all():
        expect(pin).to_be_in_viewport()
    expect(
        visitor.names_in("Top places").filter(has_text=re.compile(r"Place #\d+"))
    ).to_be_visible()
    arrows = visitor.page.locator("path.arrow")
    expect(arrows).to_have_count(3)
    assert all(0 < arrow.bounding_box()["width"] < 400 for arrow in arrows.all())

    pins.filter(has_text=MARKUP).click()
    expect(visitor.page.get_by_role("heading", name=MARKUP)).to_be_visible()
    visitor.sees("<b>Bold</b> claim")
