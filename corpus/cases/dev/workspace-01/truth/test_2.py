from tests.support import Site


def test_a_guest_finds_nothing_in_a_private_project(tmp_path):
    site = Site(tmp_path)
    site.task(site.project("Board", private=True), "Plan the merger")
    assert site.join("guest").get("/w/acme/search", q="merger")["items"] == []
