"""Serves one request: authenticate, enter the workspace, and run the handler in a transaction."""

import logging
import time
from collections.abc import Callable, Iterable

from workspace import (
    accounts,
    attachments,
    audit,
    comments,
    invitations,
    members,
    projects,
    tasks,
    tokens,
    webhooks,
    workspaces,
)
from workspace.blobs import BlobStore
from workspace.context import Context, Mailer
from workspace.db import Database
from workspace.errors import ApiError
from workspace.messages import Request, Response
from workspace.routing import resolve
from workspace.throttle import Throttle

log = logging.getLogger(__name__)

ROUTES = [
    *accounts.routes,
    *attachments.routes,
    *audit.routes,
    *comments.routes,
    *invitations.routes,
    *members.routes,
    *projects.routes,
    *tasks.routes,
    *tokens.routes,
    *webhooks.routes,
    *workspaces.routes,
]


def error_response(error: ApiError) -> Response:
    return Response(error.status, {"error": error.code, "message": str(error)})


class App:
    def __init__(self, db: Database, blobs: BlobStore, mail: Mailer, clock: Callable[[], float] = time.time) -> None:
        self.db = db
        self._blobs = blobs
        self._mail = mail
        self._clock = clock
        self._throttle = Throttle()

    def handle(self, request: Request) -> Response:
        try:
            return self._serve(request)
        except ApiError as error:
            return error_response(error)
        except Exception:
            log.exception("%s %r failed", request.method, request.path)
            return error_response(ApiError("something went wrong on our side"))

    def _serve(self, request: Request) -> Response:
        match = resolve(ROUTES, request)
        now = int(self._clock())
        with self.db.transaction():
            user = tokens.authenticate(self.db, request, now)
        self._throttle.spend(user["id"], now)
        ctx = Context(request, self.db, self._blobs, self._mail, now, user)
        try:
            with self.db.transaction():
                if match.slug is not None and match.route.role is not None:
                    ctx.enter(match.slug)
                    ctx.require(match.route.role)
                response = match.route.handler(ctx, **match.ids)
        except BaseException:
            _run_all(ctx.on_rollback)
            raise
        _run_all(ctx.on_commit)
        return response


def _run_all(actions: Iterable[Callable[[], None]]) -> None:
    for action in actions:
        try:
            action()
        except OSError:
            log.exception("a follow-up action failed")
