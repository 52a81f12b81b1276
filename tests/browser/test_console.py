import re
import zipfile

from playwright.sync_api import expect

from tests.browser.village import check_ins
from tests.support.service import ok


def published(service):
    found = ok(service.client.get("/locations"))["features"]
    return {feature["properties"]["name"] for feature in found}


def test_from_an_empty_service_to_builds_and_back(service, visit):
    visit(service).sees(ok(service.client.get("/about"))["note"])
    admin = visit(service, "/admin").sign_in(service.admin_key)
    admin.sees("No build yet")
    admin.follow("Imports")
    admin.unfold("Options")
    admin.field("Prefix for people").fill("fiji-")
    admin.unfold("Options")
    admin.drop("island.csv", check_ins().write_csv())
    admin.sees("8 people · 32 visits")
    assert service.admin.get("/users/fiji-walker-0").is_success

    admin.follow("Overview")
    admin.sees("New data awaits a recompute")
    admin.button("Recompute now").click()
    admin.sees(re.compile(r"Serving build \d+"))
    admin.sees("The last recompute made build")
    expect(admin.section("Jobs").get_by_text("Succeeded")).to_have_count(2)
    admin.audit()

    first = ok(service.client.get("/about"))["build"]
    service.recompute()
    admin.follow("Builds")
    admin.button("Serve this build").click()
    admin.sees(f"Build {first} Served")
    admin.sees("min_visitors 5")
    assert ok(service.client.get("/about"))["build"] == first
    assert "locations.csv" in zipfile.ZipFile(admin.download("Export")).namelist()
    admin.audit()


def test_a_recompute_shows_its_stage_and_can_be_cancelled(service, visit):
    admin = visit(service, "/admin", color_scheme="dark").sign_in(service.admin_key)
    with service.transaction() as connection:
        connection.exec_driver_sql("LOCK TABLE pois")  # holds the job where it reads them
        admin.button("Recompute now").click()
        expect(admin.page.locator("[aria-current=step]")).to_have_text("Find places")
        admin.button("Cancel").click()
    admin.sees("The last recompute was cancelled")
    expect(admin.section("Jobs")).to_contain_text("Cancelled")
    admin.audit()


def test_places_are_corrected_hidden_and_restored(village, visit):
    admin = visit(village, "/admin#tab=places", phone=True).sign_in(village.admin_key)
    admin.field("Find by name, or by #id").fill("reef")
    expect(admin.section("Correct a place").locator("summary")).to_have_count(1)
    admin.unfold("Reef")
    admin.field("Name").fill("Rainbow Reef")
    admin.field("Hide it from every answer").check()
    admin.audit()
    admin.button("Save").click()
    expect(admin.section("Corrected places")).to_contain_text("Rainbow ReefHidden")
    assert not published(village) & {"Reef", "Rainbow Reef"}

    admin.section("Corrected places").locator("summary").click()
    admin.button("Undo corrections").click()
    admin.sees("None so far")
    assert "Reef" in published(village)

    admin.drop("names.csv", "place,name\nspot-3,Lookout\n")
    admin.sees("1 place corrected")
    assert "Lookout" in published(village)


def test_people_and_keys_are_made_and_removed(service, visit):
    admin = visit(service, "/admin#tab=people").sign_in(service.admin_key)
    admin.field("Account name").fill("Zoë #1?")
    admin.button("Add").click()
    person = service.client_for(admin.page.locator(".copyable code").inner_text())
    assert ok(person.get("/key"))["user"] == "Zoë #1?"
    admin.unfold("Zoë")
    admin.audit()
    admin.confirm(admin.button("Revoke"))
    expect(admin.button("Revoke")).to_have_count(0)
    assert person.get("/key").status_code == 401
    admin.confirm(admin.button("Delete"))
    admin.sees("Nobody here")

    admin.follow("Keys")
    admin.button("New app key").click()
    app = service.client_for(admin.page.locator(".copyable code").inner_text())
    assert ok(app.get("/key"))["role"] == "app"
    admin.button("Sign out").click()
    admin.page.reload()
    admin.sees("Sign in as an admin")
    service.recompute()  # the deletion queued one, which must not run into the next test
