"""Which projects, and so which tasks, a member can see."""

from workspace.context import Context
from workspace.db import Params, Row
from workspace.errors import Conflict, NotFound
from workspace.roles import Role

# Admins see every project and members every public one. Anyone sees those to which they were added.
VISIBLE_PROJECTS = """
    SELECT * FROM projects
    WHERE workspace_id = :workspace AND (
        :sees_all OR (:sees_public AND NOT private)
        OR id IN (SELECT project_id FROM project_members WHERE member_id = :member)
    )
"""


def viewer(member: Row) -> Params:
    role = Role.named(member["role"])
    return {
        "workspace": member["workspace_id"],
        "member": member["id"],
        "sees_all": role >= Role.ADMIN,
        "sees_public": role >= Role.MEMBER,
    }


def can_see(ctx: Context, member: Row, project_id: int) -> bool:
    return ctx.db.first(f"{VISIBLE_PROJECTS} AND id = :id", {**viewer(member), "id": project_id}) is not None


def project(ctx: Context, project_id: int, *, writing: bool = False) -> Row:
    if not can_see(ctx, ctx.member, project_id):
        raise NotFound("no such entry in projects")
    row = ctx.db.get("projects", project_id)
    if writing and row["archived"]:
        raise Conflict("the project is archived")
    return row


def task(ctx: Context, task_id: int, *, writing: bool = False) -> Row:
    row = ctx.owned("tasks", task_id)
    project(ctx, row["project_id"], writing=writing)
    return row
