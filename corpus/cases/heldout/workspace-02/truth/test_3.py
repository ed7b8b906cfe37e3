from tests.support import Site


def test_deleting_a_copied_task_spares_the_original_file(tmp_path):
    site = Site(tmp_path)
    project = site.project()
    original = site.owner.post(f"/w/acme/tasks/{site.task(project)}/attachments", filename="a.txt", content="aGk=")
    copy = site.owner.post(f"/w/acme/projects/{project}/copies", name="Relaunch")
    [task] = site.owner.get(f"/w/acme/projects/{copy['id']}/tasks")["items"]
    site.owner.call("DELETE", f"/w/acme/tasks/{task['id']}")
    assert site.owner.call("GET", f"/w/acme/attachments/{original['id']}").status == 200
