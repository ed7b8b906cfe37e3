"""Files on tasks. Their contents travel as base64."""

import base64
from functools import partial

from workspace import access, audit, fields, quotas
from workspace.context import Context
from workspace.db import Row
from workspace.errors import BadRequest
from workspace.messages import Json, Response, created, no_content, ok, only
from workspace.roles import Role
from workspace.routing import Routes

MAX_ENCODED_LENGTH = 8 * quotas.MIB

routes = Routes()


def present(attachment: Row) -> Json:
    return only(attachment, "id", "task_id", "filename", "size")


def of_task(ctx: Context, task_id: int) -> list[Row]:
    return ctx.db.all("SELECT * FROM attachments WHERE task_id = :task ORDER BY id", {"task": task_id})


def attach(ctx: Context, task_id: int, filename: str, content: bytes) -> Row:
    quotas.require_room(ctx, "storage", len(content))
    key = ctx.blobs.put(content)
    ctx.on_rollback.append(partial(ctx.blobs.delete, key))
    return ctx.db.insert(
        "attachments",
        workspace_id=ctx.workspace_id,
        task_id=task_id,
        filename=filename,
        size=len(content),
        blob_key=key,
    )


def discard(ctx: Context, attachment: Row) -> None:
    ctx.db.delete("attachments", attachment["id"])
    ctx.on_commit.append(partial(ctx.blobs.delete, attachment["blob_key"]))


@routes.add("GET", "/tasks/{task_id}/attachments", Role.GUEST)
def list_attachments(ctx: Context, task_id: int) -> Response:
    return ok({"items": [present(row) for row in of_task(ctx, access.task(ctx, task_id)["id"])]})


@routes.add("POST", "/tasks/{task_id}/attachments", Role.MEMBER)
def upload(ctx: Context, task_id: int) -> Response:
    access.task(ctx, task_id, writing=True)
    filename = fields.text(ctx.request.body, "filename")
    if not filename.isprintable() or "/" in filename or "\\" in filename:
        raise BadRequest("a filename cannot hold slashes or control characters")
    try:
        content = base64.b64decode(fields.text(ctx.request.body, "content", MAX_ENCODED_LENGTH), validate=True)
    except ValueError:
        raise BadRequest("content must be base64") from None
    attachment = attach(ctx, task_id, filename, content)
    audit.record(ctx, "attachment.added", task=task_id, filename=filename)
    return created(present(attachment))


@routes.add("GET", "/attachments/{attachment_id}", Role.GUEST)
def download(ctx: Context, attachment_id: int) -> Response:
    attachment = ctx.owned("attachments", attachment_id)
    access.task(ctx, attachment["task_id"])
    return ok({**present(attachment), "content": base64.b64encode(ctx.blobs.read(attachment["blob_key"])).decode()})


@routes.add("DELETE", "/attachments/{attachment_id}", Role.MEMBER)
def delete_attachment(ctx: Context, attachment_id: int) -> Response:
    attachment = ctx.owned("attachments", attachment_id)
    access.task(ctx, attachment["task_id"], writing=True)
    discard(ctx, attachment)
    audit.record(ctx, "attachment.deleted", task=attachment["task_id"], filename=attachment["filename"])
    return no_content()
