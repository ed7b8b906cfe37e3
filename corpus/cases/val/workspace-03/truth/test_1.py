from tests.support import Client, Site


def test_a_rotated_token_still_only_reads(tmp_path):
    site = Site(tmp_path)
    old = site.owner.post("/tokens", name="Dashboard", read_only=True)
    dashboard = Client(site.app, site.owner.post(f"/tokens/{old['id']}/rotate")["secret"])
    assert dashboard.call("PATCH", "/w/acme", {"name": "Other"}).status == 403
