from tests.support import Site


def test_another_tenant_cannot_rename_a_label(tmp_path):
    site = Site(tmp_path)
    label = site.owner.post("/w/acme/labels", name="urgent")
    site.found("globex").call("PATCH", f"/w/globex/labels/{label['id']}", {"name": "renamed"})
    assert site.owner.get("/w/acme/labels")["items"] == [label]
