import json

from playwright.sync_api import expect

from tests.support.service import ok


def stops_of(visitor):
    return visitor.field("Timeline").locator(".stop strong")


def test_a_trip_is_planned_adjusted_and_downloaded(city, visit):
    visitor = visit(city, "/#tab=plan")
    page = visitor.page
    visitor.field("Start").fill("colos")
    expect(page.get_by_role("option", name="Colosseum")).to_be_visible()
    visitor.audit()
    visitor.field("Start").press("Enter")
    expect(visitor.field("Start")).to_have_value("Colosseum")
    visitor.button("Pick the destination on the map").click()
    page.get_by_role("application").click(position={"x": 300, "y": 300})
    expect(page.locator(".pin.end")).to_have_count(2)
    visitor.field("Time available").select_option("360")
    visitor.field("Clock").select_option("leave")
    visitor.field("Leave at (local time)").fill("2030-05-01T09:30")
    expect(visitor.field("Timeline").locator("time").first).to_have_text("09:30")

    asked = visitor.address()
    question = {"start": asked["from"], "destination": asked["to"], "depart_at": asked["leave"]}
    answer = ok(city.client.get("/itinerary", params={**question, "duration_minutes": 360}))
    best, second, *_ = (
        [stop["location"]["properties"]["name"] for stop in trip["stops"]]
        for trip in answer["itineraries"]
    )
    expect(stops_of(visitor)).to_have_text(best)
    expect(page.locator("path.alternative")).to_have_count(len(answer["itineraries"]) - 1)
    visitor.field("Alternatives").get_by_role("button").nth(1).click()
    expect(stops_of(visitor)).to_have_text(second)
    visitor.audit()

    assert all(name in visitor.download("GPX").read_text() for name in second)
    assert "BEGIN:VEVENT" in visitor.download("Calendar").read_text()
    assert json.loads(visitor.download("GeoJSON").read_text())["features"]

    kept = second[0]
    visitor.button(f"Keep {kept}").click()
    visitor.sees(f"With {kept}")
    visitor.settle()
    dropped = next(name for name in stops_of(visitor).all_inner_texts() if name != kept)
    visitor.button(f"Drop {dropped}").click()
    page.reload()
    expect(stops_of(visitor).filter(has_text=kept)).to_have_count(1)
    assert dropped not in stops_of(visitor).all_inner_texts()
    page.go_back()
    expect(visitor.button(f"Drop {dropped}")).to_be_visible()


def test_too_little_time_is_explained_and_mended_on_a_phone(city, visit):
    visitor = visit(
        city,
        "/#tab=plan&to=12.4539,41.9022&minutes=2&mode=walk",
        phone=True,
        color_scheme="dark",
        geolocation={"longitude": 12.4922, "latitude": 41.8902},
        permissions=["geolocation"],
    )
    visitor.expect_refusal("/itinerary")
    visitor.button("Use my position as the start").click()
    expect(visitor.page.get_by_role("alert")).to_be_visible()
    visitor.button("More").click()
    visitor.audit()
    visitor.page.get_by_role("button", name="Allow").click()
    visitor.sees("The direct way")
    expect(visitor.button("Calendar")).to_be_disabled()
