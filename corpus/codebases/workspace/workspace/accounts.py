"""Users. The identity provider checks who they are; a sign-in ends here, with a token."""

from workspace import fields, tokens
from workspace.context import Context
from workspace.db import Database
from workspace.messages import Json, Response, ok, only
from workspace.routing import Routes

SIGN_IN_DAYS = 14

routes = Routes()


def sign_in(db: Database, verified_email: str, name: str, now: int) -> Json:
    email = verified_email.strip().lower()
    with db.transaction():
        user = db.find("users", email=email) or db.insert("users", email=email, name=name)
        db.execute("DELETE FROM tokens WHERE user_id = :user AND expires_at <= :now", {"user": user["id"], "now": now})
        return tokens.issue(db, user["id"], "Sign-in", now + SIGN_IN_DAYS * tokens.DAY)


@routes.add("GET", "/me")
def show_me(ctx: Context) -> Response:
    workspaces = ctx.db.all(
        """
        SELECT workspaces.slug, workspaces.name, members.role
        FROM members JOIN workspaces ON workspaces.id = members.workspace_id
        WHERE members.user_id = :user ORDER BY workspaces.slug
        """,
        {"user": ctx.user["id"]},
    )
    return ok({**only(ctx.user, "id", "email", "name"), "workspaces": workspaces})


@routes.add("PATCH", "/me")
def rename_me(ctx: Context) -> Response:
    user = ctx.db.update("users", ctx.user["id"], name=fields.text(ctx.request.body, "name", 80))
    return ok(only(user, "id", "email", "name"))
