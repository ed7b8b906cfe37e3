from workspace.accounts import sign_in
from workspace.app import App
from workspace.blobs import BlobStore
from workspace.db import Database
from workspace.messages import Request


class Client:
    def __init__(self, app, secret):
        self.app = app
        self.secret = secret
        self.member_id = None

    def call(self, method, path, body=None, **query):
        return self.app.handle(Request(method, path, query, {"authorization": f"Bearer {self.secret}"}, body or {}))

    def get(self, path, **query):
        return self._succeed(self.call("GET", path, **query))

    def post(self, path, **body):
        return self._succeed(self.call("POST", path, body))

    def _succeed(self, response):
        if response.status >= 300:
            raise RuntimeError(response)
        return response.body


class Site:
    """A running API with one workspace, acme, and its owner."""

    def __init__(self, directory):
        self.now = 1_740_000_000
        self.mail = []
        self.app = App(
            Database(":memory:"), BlobStore(directory), lambda _, text: self.mail.append(text), lambda: self.now
        )
        self.owner = self.found("acme")

    def user(self, name):
        return Client(self.app, sign_in(self.app.db, f"{name}@example.com", name, self.now)["secret"])

    def found(self, slug):
        client = self.user(f"owner.{slug}")
        client.post("/workspaces", slug=slug, name=slug.title())
        return client

    def join(self, role):
        self.owner.post("/w/acme/invitations", email=f"{role}@example.com", role=role)
        client = self.user(role)
        client.member_id = client.post("/invitations/accept", code=self.mail[-1].split()[-1])["id"]
        return client

    def project(self, name="Launch", **settings):
        return self.owner.post("/w/acme/projects", name=name, **settings)["id"]

    def task(self, project, title="Write the plan", **values):
        return self.owner.post(f"/w/acme/projects/{project}/tasks", title=title, **values)["id"]
