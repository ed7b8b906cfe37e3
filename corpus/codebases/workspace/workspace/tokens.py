"""Personal access tokens. Only their digests are stored."""

import hashlib
import secrets

from workspace import fields
from workspace.context import Context
from workspace.db import Database, Row
from workspace.errors import Forbidden, NotFound, Unauthenticated
from workspace.messages import Json, Request, Response, created, no_content, only
from workspace.paging import page
from workspace.routing import Routes

DAY = 86_400
DEFAULT_DAYS = 90
MAX_DAYS = 365

routes = Routes()


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(db: Database, user_id: int, name: str, expires_at: int, *, read_only: bool = False) -> Json:
    """Make a token. This is the only time that its secret is known."""
    secret = secrets.token_urlsafe(32)
    token = db.insert(
        "tokens", user_id=user_id, name=name, digest=digest(secret), read_only=read_only, expires_at=expires_at
    )
    return {**present(token), "secret": secret}


def authenticate(db: Database, request: Request, now: int) -> Row:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    token = db.find("tokens", digest=digest(secret)) if scheme.lower() == "bearer" else None
    if token is None or token["expires_at"] <= now:
        raise Unauthenticated("the token is missing, unknown or expired")
    if token["read_only"] and not request.reads_only:
        raise Forbidden("this token can only read")
    return db.get("users", token["user_id"])


def present(token: Row) -> Json:
    return {**only(token, "id", "name", "expires_at"), "read_only": bool(token["read_only"])}


@routes.add("GET", "/tokens")
def list_tokens(ctx: Context) -> Response:
    return page(ctx, "SELECT * FROM tokens WHERE user_id = :user", {"user": ctx.user["id"]}, present)


@routes.add("POST", "/tokens")
def create_token(ctx: Context) -> Response:
    body = ctx.request.body
    days = fields.integer(body, "days", 1, MAX_DAYS, default=DEFAULT_DAYS)
    name, read_only = fields.text(body, "name", 80), fields.flag(body, "read_only")
    return created(issue(ctx.db, ctx.user["id"], name, ctx.now + days * DAY, read_only=read_only))


@routes.add("DELETE", "/tokens/{token_id}")
def revoke_token(ctx: Context, token_id: int) -> Response:
    if ctx.db.find("tokens", id=token_id, user_id=ctx.user["id"]) is None:
        raise NotFound("no such token")
    ctx.db.delete("tokens", token_id)
    return no_content()
