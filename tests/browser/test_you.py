import io
import itertools
import zipfile

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.browser.village import LAT, PLACES, an_hour_at
from tests.browser.visitor import Visitor
from tests.support.service import ok


def photo_at(lon, lat):
    """A JPEG from the southern and eastern hemispheres."""
    exif, jpeg = Image.Exif(), io.BytesIO()
    exif[ExifTags.IFD.GPSInfo] = {1: "S", 2: (-lat, 0, 0), 3: "E", 4: (lon, 0, 0)}
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2024:03:01 10:00:00"}
    Image.new("RGB", (64, 48), "teal").save(jpeg, "JPEG", exif=exif)
    return jpeg.getvalue()


def test_signing_in_gives_suggestions_with_reasons(city, visit):
    made = ok(city.admin.post("/users/visitor-012/keys"))
    visitor = visit(city, "/#tab=you", phone=True)
    visitor.expect_refusal("/key")
    for key, why in [("mistyped", "not known"), (city.admin_key, "That is an admin's key")]:
        visitor.field("Key").fill(key)
        visitor.button("Sign in").click()
        expect(visitor.page.get_by_role("alert")).to_contain_text(why)

    with visitor.page.expect_response("**/recommendations?*") as response:
        visitor.sign_in(f" {made['key']} ")
    suggested = [feature["properties"] for feature in response.value.json()["features"]]
    assert suggested
    expect(visitor.names_in("New to you")).to_have_text([it["name"] for it in suggested])
    expect(visitor.page.locator(".reason")).to_have_text([it["reason"] for it in suggested])
    assert made["key"] not in visitor.page.url
    visitor.unfold("People who travel like you")
    visitor.sees("Nobody with a public name")
    visitor.audit()

    city.admin.delete(f"/users/visitor-012/keys/{made['id']}").raise_for_status()
    visitor.expect_refusal("/users/me")
    visitor.button("Less known").click()
    expect(visitor.button("Sign in")).to_be_visible()


def test_a_person_brings_their_data_and_takes_it_away(service, visit):
    person = service.sign_up("ada")
    visitor = visit(service, "/#tab=you&page=data&map=12.49,41.89,14").sign_in(person.key)
    page = visitor.page
    visitor.drop("notes.txt", "No positions here.")
    expect(visitor.field("Under way").get_by_role("alert")).to_be_visible()
    visitor.drop("walk.csv", an_hour_at(12.49, 41.89))
    expect(visitor.field("Imports")).to_contain_text("60 fixes · 1 stay")
    expect(visitor.unfold("Your stays")).to_contain_text("41.890°N 12.490°E")
    expect(page.locator(".pin.own")).to_be_in_viewport()

    visitor.unfold("Public name")
    visitor.field("Public name").fill("Ada L.")
    visitor.field("Interests").fill("museum, park,")
    visitor.button("Save").click()
    visitor.sees("Saved.")
    visitor.unfold("Private zones")
    visitor.button("Add on the map").click()
    page.keyboard.press("Enter")
    expect(page.locator("path.zone")).to_be_visible()
    profile = ok(person.get("/users/me"))
    assert (profile["public_name"], profile["interests"]) == ("Ada L.", ["museum", "park"])
    assert [(round(z["lon"], 2), z["radius_m"]) for z in profile["private_zones"]] == [(12.49, 500)]

    visitor.unfold("Tracker apps")
    visitor.button("New tracker key").click()
    address = page.locator("code", has_text="/ingest/osmand?").inner_text()
    service.client.get(address.format(41.9, 12.5, 1_710_000_000)).raise_for_status()
    visitor.unfold("Export or delete")
    visitor.audit()
    with zipfile.ZipFile(visitor.download("Export my data")) as export:
        assert len(export.read("fixes.csv").splitlines()) == 1 + 60 + 1

    visitor.confirm(visitor.button("Undo"))
    expect(visitor.field("Imports")).to_be_hidden()
    visitor.confirm(visitor.button("Delete my account"))
    expect(visitor.button("Sign in")).to_be_visible()
    assert service.admin.get("/users/ada").status_code == 404
    service.recompute()  # the deletion queued one, which must not run into the next test


def test_tips_and_photos_show_only_while_shared(village, visit):
    person = village.sign_up("ada")
    photo = photo_at(PLACES["Waterfall"], LAT)
    village.wait(person.post("/imports", files={"file": ("falls.jpg", photo)}))
    visitor = visit(village, "/#tab=you&page=data").sign_in(person.key)
    visitor.unfold("Your check-ins")
    visitor.button("Share").click()
    expect(visitor.button("Stop sharing")).to_be_visible()

    visitor.follow("Explore")
    visitor.section("Top places").get_by_role("link", name="Waterfall").click()
    expect(visitor.field("Photos").get_by_role("img")).to_have_js_property("naturalWidth", 64)
    visitor.unfold("Check in")
    visitor.field("Tip").fill("Bring a towel.")
    visitor.button("Check in").click()
    expect(visitor.section("Tips").locator("li")).to_contain_text(["Bring a towel."])
    visitor.audit()


@pytest.mark.parametrize("is_remembered", [False, True])
def test_signing_out_ends_the_session_in_every_tab(service, visit, is_remembered):
    key, path = service.sign_up("ada").key, "/#tab=you&page=data"
    first = visit(service, path)
    first.field("Stay signed in on this device").set_checked(is_remembered)
    first.sign_in(key)
    active, suspended = (Visitor(first.page.context.new_page(), service.url) for _ in range(2))
    for tab in (active, suspended):
        tab.page.goto(path)
        if not is_remembered:
            tab.sign_in(key)
        expect(tab.button("Sign out")).to_be_visible()
    suspended.page.goto("/healthz")

    first.button("Sign out").click()
    suspended.page.go_back()
    for tab in (active, suspended):
        expect(tab.button("Sign in")).to_be_visible()
        assert key not in tab.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_import_can_be_shared_and_withdrawn(service, visit):
    person = service.sign_up("ada")
    service.wait(person.post("/imports", files={"file": ("falls.jpg", photo_at(179.99, LAT))}))
    visitor = visit(service, "/#tab=you&page=data", phone=True).sign_in(person.key)
    for button, next_button in itertools.permutations(["Share tips and photos", "Stop sharing"]):
        visitor.field("Imports").get_by_role("button", name=button).click()
        expect(visitor.field("Imports").get_by_role("button", name=next_button)).to_be_visible()
        (stored,) = ok(person.get("/users/me/visits"))["visits"]
        assert stored["shared"] is (next_button == "Stop sharing")
    visitor.audit()
