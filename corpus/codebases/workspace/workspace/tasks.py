"""Tasks. An edit names the version that it was made on, so that nobody overwrites a colleague unawares."""

from workspace import access, attachments, audit, fields, quotas
from workspace.context import Context
from workspace.db import Row
from workspace.errors import BadRequest, Conflict
from workspace.messages import Json, Response, created, no_content, ok, only
from workspace.paging import page
from workspace.roles import Role
from workspace.routing import Routes

STATUSES = ("todo", "doing", "done")
MAX_DESCRIPTION = 20_000

routes = Routes()


def present(task: Row) -> Json:
    return only(task, "id", "project_id", "title", "description", "status", "assignee_id", "due_on", "version")


def read_changes(ctx: Context, body: Json, project_id: int) -> Json:
    changes: Json = {}
    if "title" in body:
        changes["title"] = fields.text(body, "title")
    if "description" in body:
        changes["description"] = fields.text(body, "description", MAX_DESCRIPTION, default="")
    if "status" in body:
        changes["status"] = fields.choice(body, "status", STATUSES)
    if "due_on" in body:
        changes["due_on"] = fields.optional_day(body, "due_on")
    if "assignee_id" in body:
        changes["assignee_id"] = _assignee(ctx, body, project_id)
    return changes


def apply_changes(ctx: Context, task: Row, changes: Json) -> Row:
    audit.record(ctx, "task.updated", task=task["id"], fields=sorted(changes))
    return ctx.db.update("tasks", task["id"], **changes, version=task["version"] + 1, updated_at=ctx.now)


@routes.add("GET", "/projects/{project_id}/tasks", Role.GUEST)
def list_tasks(ctx: Context, project_id: int) -> Response:
    params = {"project": access.project(ctx, project_id)["id"], "status": ctx.request.query.get("status")}
    select = "SELECT * FROM tasks WHERE project_id = :project AND (:status IS NULL OR status = :status)"
    return page(ctx, select, params, present)


@routes.add("POST", "/projects/{project_id}/tasks", Role.MEMBER)
def create_task(ctx: Context, project_id: int) -> Response:
    access.project(ctx, project_id, writing=True)
    values = read_changes(ctx, ctx.request.body, project_id)
    if "title" not in values:
        raise BadRequest("a task needs a title")
    quotas.require_room(ctx, "tasks")
    task = ctx.db.insert("tasks", workspace_id=ctx.workspace_id, project_id=project_id, updated_at=ctx.now, **values)
    audit.record(ctx, "task.created", task=task["id"])
    return created(present(task))


@routes.add("GET", "/tasks/{task_id}", Role.GUEST)
def show_task(ctx: Context, task_id: int) -> Response:
    return ok(present(access.task(ctx, task_id)))


@routes.add("PATCH", "/tasks/{task_id}", Role.MEMBER)
def update_task(ctx: Context, task_id: int) -> Response:
    task = access.task(ctx, task_id, writing=True)
    if fields.integer(ctx.request.body, "version") != task["version"]:
        raise Conflict("the task has changed since you read it")
    return ok(present(apply_changes(ctx, task, read_changes(ctx, ctx.request.body, task["project_id"]))))


@routes.add("DELETE", "/tasks/{task_id}", Role.MEMBER)
def delete_task(ctx: Context, task_id: int) -> Response:
    task = access.task(ctx, task_id, writing=True)
    for attachment in attachments.of_task(ctx, task_id):
        attachments.discard(ctx, attachment)
    ctx.db.delete("tasks", task_id)
    audit.record(ctx, "task.deleted", task=task_id, title=task["title"])
    return no_content()


def _assignee(ctx: Context, body: Json, project_id: int) -> int | None:
    if body["assignee_id"] is None:
        return None
    member = ctx.owned("members", fields.integer(body, "assignee_id"))
    if not access.can_see(ctx, member, project_id):
        raise BadRequest("the assignee cannot see this project")
    return int(member["id"])
