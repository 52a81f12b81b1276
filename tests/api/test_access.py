"""Every route in the OpenAPI schema, with every kind of key."""

import re

import polars as pl

from tests.builds.crowds import crowd
from tests.support.service import ok

EVERYONE = {"nobody", "tracker", "owner", "other user", "own app", "other app", "admin"}
FOR_OWNER = {"owner", "own app", "admin"}

# The first pattern that matches "METHOD path" decides. A new route must be given its line here.
ALLOWED = {
    r"GET /(locations|categories|experts|sequences|activities|tiles)": EVERYONE,
    r"GET /(healthz|readyz|about)$": EVERYONE,
    r"\w+ /itinerary$": EVERYONE,
    r"GET /key$": EVERYONE - {"nobody"},
    r"\w+ /ingest/": {"tracker", "owner", "other user"},
    r"\w+ /(admin/|metrics)": {"admin"},
    r"POST /users$": {"own app", "other app", "admin"},
    r"\w+ /(users/\{name}|jobs/\{id}|imports|visits)": FOR_OWNER,
}


def test_each_route_admits_exactly_those_it_should(service):
    def app():
        return service.client_for(
            ok(service.admin.post("/admin/keys", json={"role": "app"}))["key"]
        )

    own_app = app()
    owner = service.client_for(ok(own_app.post("/users", json={"name": "ada"}))["key"])
    tracker = ok(owner.post("/users/me/keys", json={"role": "tracker"}))
    callers = {
        "nobody": service.client,
        "tracker": service.client_for(tracker["key"]),
        "other user": service.sign_up("bob"),
        "other app": app(),
        "owner": owner,
        "own app": own_app,
        "admin": service.admin,
    }
    table = {"file": ("day.csv", crowd(people=1).write_csv())}
    job = service.wait(owner.post("/imports", files=table))
    bodies = {
        "POST /users": lambda who: {"json": {"name": who}},
        "POST /visits": lambda _: {"json": {"user": "ada", "lon": 2.3, "lat": 48.8}},
        "POST /imports": lambda _: {"files": table, "data": {"user": "ada"}},
        "PATCH /imports/{id}": lambda _: {"json": {"shared": False}},
        "GET /imports": lambda _: {"params": {"user": "ada"}},
    }

    paths = ok(service.client.get("/openapi.json"))["paths"]
    routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    # The account goes last, since the others need it.
    for route in sorted(routes, key=lambda r: (r == "DELETE /users/{name}", r.startswith("DEL"))):
        allowed = next(who for pattern, who in ALLOWED.items() if re.match(pattern, route))
        method, path = route.split()
        is_owned = re.match(r"/(jobs|imports)/", path)  # to others, these do not exist
        url = re.sub(r"\{\w+}", str(job["id"]) if is_owned else "0", path.replace("{name}", "ada"))
        for who, client in callers.items():
            response = client.request(method, url, **bodies.get(route, lambda _: {})(who))
            refusals = (401, 403, 404) if is_owned else (401, 403)
            assert response.status_code < 500, (route, who, response.text)
            assert (response.status_code not in refusals) == (who in allowed), (route, who)
            if method == "DELETE" and response.is_success:
                break


def test_a_revoked_key_stops_at_once_and_is_never_stored(service):
    ada = service.sign_up("ada")
    second = ok(ada.post("/users/me/keys"))
    assert ok(service.client_for(second["key"]).get("/key")) == {"role": "user", "user": "ada"}
    listed = ada.get("/users/me/keys")
    assert len(listed.json()["keys"]) == 2
    assert second["key"] not in listed.text

    assert service.sign_up("bob").delete(f"/users/me/keys/{second['id']}").status_code == 404
    assert ada.delete(f"/users/me/keys/{second['id']}").status_code == 204
    assert service.client_for(second["key"]).get("/key").status_code == 401
    with service.transaction() as connection:
        assert ada.key not in str(connection.exec_driver_sql("SELECT keys::text FROM keys").all())


def test_the_command_prints_a_key_alone(service):
    key = service.cli("keys", "create", "--user", "ada", "--tracker").stdout.strip()
    assert ok(service.client_for(key).get("/key")) == {"role": "tracker", "user": "ada"}


def test_only_an_admin_learns_who_exists(service):
    ada = service.sign_up("ada")
    service.sign_up("bob")
    assert ada.get("/users/bob").json() == ada.get("/users/nobody").json()
    assert service.admin.get("/users/nobody").status_code == 404


def test_an_admin_can_delete_people_whatever_their_imported_names(service):
    for name, in_path in (("team/ada", "team%252Fada"), ("me", "me")):
        service.import_frame(crowd(people=1).with_columns(user=pl.lit(name)))
        assert service.admin.delete(f"/users/{in_path}").status_code == 204
    assert not ok(service.admin.get("/admin/users"))["users"]
    assert not ok(service.admin.get("/imports"))["imports"]
