"""Projects, and who has been added to them."""

from workspace import access, audit, fields, quotas
from workspace.context import Context
from workspace.db import Row
from workspace.messages import Json, Response, created, no_content, ok, only
from workspace.paging import page
from workspace.roles import Role
from workspace.routing import Routes

routes = Routes()


def present(project: Row) -> Json:
    return {**only(project, "id", "name"), "private": bool(project["private"]), "archived": bool(project["archived"])}


def create(ctx: Context, name: str, *, private: bool) -> Row:
    quotas.require_room(ctx, "projects")
    project = ctx.db.insert("projects", workspace_id=ctx.workspace_id, name=name, private=private)
    ctx.db.insert("project_members", project_id=project["id"], member_id=ctx.member["id"])
    audit.record(ctx, "project.created", project=project["id"])
    return project


@routes.add("GET", "/projects", Role.GUEST)
def list_projects(ctx: Context) -> Response:
    params = {**access.viewer(ctx.member), "archived": ctx.request.query.get("archived") == "true"}
    return page(ctx, f"{access.VISIBLE_PROJECTS} AND archived = :archived", params, present)


@routes.add("POST", "/projects", Role.MEMBER)
def create_project(ctx: Context) -> Response:
    body = ctx.request.body
    return created(present(create(ctx, fields.text(body, "name", 80), private=fields.flag(body, "private"))))


@routes.add("GET", "/projects/{project_id}", Role.GUEST)
def show_project(ctx: Context, project_id: int) -> Response:
    return ok(present(access.project(ctx, project_id)))


@routes.add("PATCH", "/projects/{project_id}", Role.MEMBER)
def update_project(ctx: Context, project_id: int) -> Response:
    project = access.project(ctx, project_id)
    body = ctx.request.body
    changes: Json = {}
    if "name" in body:
        changes["name"] = fields.text(body, "name", 80)
    for setting in ("private", "archived"):
        if setting in body:
            ctx.require(Role.ADMIN)
            changes[setting] = fields.flag(body, setting)
    if project["archived"] and changes.get("archived") is False:
        quotas.require_room(ctx, "projects")
    audit.record(ctx, "project.updated", project=project_id, changes=changes)
    return ok(present(ctx.db.update("projects", project_id, **changes)))


@routes.add("PUT", "/projects/{project_id}/members/{member_id}", Role.ADMIN)
def add_to_project(ctx: Context, project_id: int, member_id: int) -> Response:
    pair = {"project": access.project(ctx, project_id)["id"], "member": ctx.owned("members", member_id)["id"]}
    if ctx.db.execute("INSERT OR IGNORE INTO project_members VALUES (:project, :member)", pair):
        audit.record(ctx, "project.member_added", **pair)
    return no_content()


@routes.add("DELETE", "/projects/{project_id}/members/{member_id}", Role.ADMIN)
def remove_from_project(ctx: Context, project_id: int, member_id: int) -> Response:
    pair = {"project": access.project(ctx, project_id)["id"], "member": member_id}
    if ctx.db.execute("DELETE FROM project_members WHERE project_id = :project AND member_id = :member", pair):
        audit.record(ctx, "project.member_removed", **pair)
    return no_content()
