from tests.support import Site


def test_the_direction_is_not_run_as_sql(tmp_path):
    site = Site(tmp_path)
    site.task(site.project(), "Print flyers")
    response = site.owner.call("GET", "/w/acme/search", q="print", direction="asc, (SELECT count(*) FROM users)")
    assert response.status == 400
