"""Sending a workspace's audit events to its own systems, in order and at least once."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Callable

from workspace import audit, fields, quotas
from workspace.context import Context
from workspace.db import Database, Row
from workspace.errors import BadRequest
from workspace.messages import Json, Response, created, no_content, only
from workspace.paging import page
from workspace.roles import Role
from workspace.routing import Routes

# Posts through the egress proxy, which decides what may be reached. Returns whether the receiver accepted it.
Sender = Callable[[str, bytes, dict[str, str]], bool]

BATCH = 100
FIRST_RETRY_SECONDS = 30
MAX_FAILURES = 12

routes = Routes()


def present(webhook: Row) -> Json:
    return {**only(webhook, "id", "url"), "active": webhook["failures"] < MAX_FAILURES}


@routes.add("GET", "/webhooks", Role.ADMIN)
def list_webhooks(ctx: Context) -> Response:
    return page(ctx, "SELECT * FROM webhooks WHERE workspace_id = :id", {"id": ctx.workspace_id}, present)


@routes.add("POST", "/webhooks", Role.ADMIN)
def create_webhook(ctx: Context) -> Response:
    url = fields.text(ctx.request.body, "url", 2000)
    if not url.startswith("https://"):
        raise BadRequest("a webhook must use https")
    quotas.require_room(ctx, "webhooks")
    audit.record(ctx, "webhook.created", url=url)
    latest = ctx.db.scalar("SELECT max(id) FROM audit_events")
    secret = secrets.token_hex(32)
    webhook = ctx.db.insert("webhooks", workspace_id=ctx.workspace_id, url=url, secret=secret, last_event_id=latest)
    return created({**present(webhook), "secret": secret})


@routes.add("DELETE", "/webhooks/{webhook_id}", Role.ADMIN)
def delete_webhook(ctx: Context, webhook_id: int) -> Response:
    audit.record(ctx, "webhook.deleted", url=ctx.owned("webhooks", webhook_id)["url"])
    ctx.db.delete("webhooks", webhook_id)
    return no_content()


def deliver_due(db: Database, send: Sender, now: int) -> None:
    """One round of the delivery worker. No transaction is open while a receiver is called."""
    with db.transaction():
        select = "SELECT * FROM webhooks WHERE failures < :max AND next_attempt_at <= :now"
        due = [(webhook, _unsent(db, webhook)) for webhook in db.all(select, {"max": MAX_FAILURES, "now": now})]
    for webhook, events in due:
        if not events:
            continue
        body = json.dumps({"sent_at": now, "events": [audit.present(event) for event in events]}).encode()
        signature = hmac.new(webhook["secret"].encode(), body, hashlib.sha256).hexdigest()
        if send(webhook["url"], body, {"X-Signature": signature}):
            progress = {"last_event_id": events[-1]["id"], "failures": 0}
        else:
            delay = FIRST_RETRY_SECONDS * 2 ** webhook["failures"]
            progress = {"failures": webhook["failures"] + 1, "next_attempt_at": now + delay}
        with db.transaction():
            if db.find("webhooks", id=webhook["id"]):
                db.update("webhooks", webhook["id"], **progress)


def _unsent(db: Database, webhook: Row) -> list[Row]:
    select = "SELECT * FROM audit_events WHERE workspace_id = :workspace AND id > :after ORDER BY id LIMIT :batch"
    return db.all(select, {"workspace": webhook["workspace_id"], "after": webhook["last_event_id"], "batch": BATCH})
