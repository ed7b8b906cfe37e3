import json

import pytest

from tests.support import Client, Site
from workspace.webhooks import deliver_due
from workspace.wsgi import as_wsgi


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_tenants_are_kept_apart(site):
    task = site.task(site.project())
    outsider = site.found("globex")
    assert outsider.call("GET", f"/w/acme/tasks/{task}").status == 404
    assert outsider.call("GET", f"/w/globex/tasks/{task}").status == 404


def test_each_role_sees_its_projects(site):
    site.project("Public")
    site.project("Private", private=True)
    seen = [len(site.join(role).get("/w/acme/projects")["items"]) for role in ("guest", "member", "admin")]
    assert seen == [0, 1, 2]


def test_the_last_owner_stays(site):
    admin = site.join("admin")
    assert admin.call("DELETE", "/w/acme/members/1").status == 403
    assert site.owner.call("DELETE", "/w/acme/members/1").status == 409


def test_a_stale_edit_is_refused(site):
    path = f"/w/acme/tasks/{site.task(site.project())}"
    assert [site.owner.call("PATCH", path, {"version": 1, "status": "done"}).status for _ in range(2)] == [200, 409]


def test_pages_follow_on(site):
    project = site.project()
    ids = [site.task(project) for _ in range(3)]
    first = site.owner.get(f"/w/acme/projects/{project}/tasks", limit="2")
    second = site.owner.get(f"/w/acme/projects/{project}/tasks", after=str(first["next"]))
    assert [task["id"] for task in first["items"] + second["items"]] == ids


def test_a_token_can_be_limited_to_reading(site):
    reader = Client(site.app, site.owner.post("/tokens", name="Dashboard", read_only=True)["secret"])
    assert reader.get("/w/acme")["role"] == "owner"
    assert reader.call("PATCH", "/w/acme", {"name": "Other"}).status == 403


def test_deleting_a_workspace_deletes_its_files(site, tmp_path):
    site.owner.post(f"/w/acme/tasks/{site.task(site.project())}/attachments", filename="a.txt", content="aGk=")
    assert site.owner.call("DELETE", "/w/acme", confirm="acme").status == 204
    assert not list(tmp_path.glob("*/*"))


def test_a_webhook_gets_each_event_once(site):
    site.owner.post("/w/acme/webhooks", url="https://example.com/hook")
    site.project()
    bodies = []
    for _ in range(2):
        deliver_due(site.app.db, lambda url, body, headers: bodies.append(json.loads(body)) is None, site.now)
    assert [event["action"] for body in bodies for event in body["events"]] == ["project.created"]


def test_wsgi_needs_a_token(site):
    statuses = []
    as_wsgi(site.app)({"REQUEST_METHOD": "GET", "PATH_INFO": "/me"}, lambda status, _: statuses.append(status))
    assert statuses == ["401 Unauthorized"]
