from playwright.sync_api import expect

from tests.support.service import ok


def test_it_lists_every_route_and_can_try_one(city, visit):
    paths = ok(city.client.get("/openapi.json"))["paths"]
    reader = visit(city, "/docs", phone=True)
    expect(reader.page.locator("summary")).to_have_count(sum(map(len, paths.values())))
    reader.field("Find a route").fill("get nearby")
    route = reader.unfold("/locations/nearby")
    expect(route).to_contain_text("radius_m")
    reader.button("list of Location").click()
    expect(route).to_contain_text("geometry")
    reader.field("at").fill("12.4922,41.8902")
    reader.field("radius_m").fill("100")
    reader.button("Send").click()
    assert '"name": "Colosseum"' in reader.field("Answer").input_value()
    reader.audit()
