"""What a handler knows about the request that it serves."""

from collections.abc import Callable
from dataclasses import dataclass, field

from workspace.blobs import BlobStore
from workspace.db import Database, Row
from workspace.errors import Forbidden, NotFound
from workspace.messages import Request
from workspace.roles import Role

Mailer = Callable[[str, str], None]


@dataclass
class Context:
    request: Request
    db: Database
    blobs: BlobStore
    mail: Mailer
    now: int
    user: Row
    workspace: Row = field(default_factory=dict)
    member: Row = field(default_factory=dict)
    on_commit: list[Callable[[], None]] = field(default_factory=list)
    on_rollback: list[Callable[[], None]] = field(default_factory=list)

    @property
    def workspace_id(self) -> int:
        return int(self.workspace["id"])

    @property
    def role(self) -> Role:
        return Role.named(self.member["role"])

    def enter(self, slug: str) -> None:
        workspace = self.db.find("workspaces", slug=slug)
        member = workspace and self.db.find("members", workspace_id=workspace["id"], user_id=self.user["id"])
        if not workspace or not member:
            raise NotFound("no such workspace")
        self.workspace, self.member = workspace, member

    def require(self, role: Role) -> None:
        if self.role < role:
            raise Forbidden(f"this needs the {role.label} role")

    def owned(self, table: str, row_id: int) -> Row:
        """A row of the current workspace."""
        row = self.db.find(table, id=row_id, workspace_id=self.workspace_id)
        if row is None:
            raise NotFound(f"no such entry in {table}")
        return row
