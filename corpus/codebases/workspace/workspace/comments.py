"""Discussion on tasks. Guests may join it."""

from workspace import access, audit, fields
from workspace.context import Context
from workspace.db import Row
from workspace.errors import Forbidden
from workspace.messages import Json, Response, created, no_content, ok, only
from workspace.roles import Role
from workspace.routing import Routes

MAX_LENGTH = 10_000

routes = Routes()


def present(comment: Row) -> Json:
    return only(comment, "id", "task_id", "author_id", "text", "created_at", "edited_at")


def thread(ctx: Context, task_id: int) -> list[Json]:
    task = access.task(ctx, task_id)
    rows = ctx.db.all("SELECT * FROM comments WHERE task_id = :task ORDER BY id", {"task": task["id"]})
    return [{**present(row), "author": ctx.db.get("users", row["author_id"])["name"]} for row in rows]


@routes.add("GET", "/tasks/{task_id}/comments", Role.GUEST)
def list_comments(ctx: Context, task_id: int) -> Response:
    return ok({"items": thread(ctx, task_id)})


@routes.add("POST", "/tasks/{task_id}/comments", Role.GUEST)
def add_comment(ctx: Context, task_id: int) -> Response:
    access.task(ctx, task_id, writing=True)
    comment = ctx.db.insert(
        "comments",
        workspace_id=ctx.workspace_id,
        task_id=task_id,
        author_id=ctx.user["id"],
        text=fields.text(ctx.request.body, "text", MAX_LENGTH),
        created_at=ctx.now,
    )
    audit.record(ctx, "comment.added", task=task_id, comment=comment["id"])
    return created(present(comment))


@routes.add("PATCH", "/comments/{comment_id}", Role.GUEST)
def edit_comment(ctx: Context, comment_id: int) -> Response:
    if _writable(ctx, comment_id)["author_id"] != ctx.user["id"]:
        raise Forbidden("only its author can edit a comment")
    text = fields.text(ctx.request.body, "text", MAX_LENGTH)
    return ok(present(ctx.db.update("comments", comment_id, text=text, edited_at=ctx.now)))


@routes.add("DELETE", "/comments/{comment_id}", Role.GUEST)
def delete_comment(ctx: Context, comment_id: int) -> Response:
    comment = _writable(ctx, comment_id)
    if comment["author_id"] != ctx.user["id"]:
        ctx.require(Role.ADMIN)
    ctx.db.delete("comments", comment_id)
    audit.record(ctx, "comment.deleted", task=comment["task_id"], comment=comment_id)
    return no_content()


def _writable(ctx: Context, comment_id: int) -> Row:
    comment = ctx.owned("comments", comment_id)
    access.task(ctx, comment["task_id"], writing=True)
    return comment
