"""The API as a WSGI application."""

import json
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from workspace.app import App, error_response
from workspace.errors import BadRequest
from workspace.messages import Json, Request
from workspace.quotas import MIB

MAX_BODY = 10 * MIB


def as_wsgi(app: App) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            response = app.handle(_request(environ))
        except BadRequest as error:
            response = error_response(error)
        headers = [("Cache-Control", "no-store")]
        payload = b""
        if response.body is not None:
            payload = json.dumps(response.body).encode()
            headers += [("Content-Type", "application/json"), ("Content-Length", str(len(payload)))]
        start_response(f"{response.status} {HTTPStatus(response.status).phrase}", headers)
        return [payload]

    return application


def _request(environ: WSGIEnvironment) -> Request:
    headers = {name[5:].lower().replace("_", "-"): value for name, value in environ.items() if name.startswith("HTTP_")}
    query = dict(parse_qsl(environ.get("QUERY_STRING", "")))
    return Request(environ["REQUEST_METHOD"], environ.get("PATH_INFO", ""), query, headers, _body(environ))


def _body(environ: WSGIEnvironment) -> Json:
    try:
        length = int(environ.get("CONTENT_LENGTH") or 0)
        if not 0 <= length <= MAX_BODY:
            raise BadRequest(f"a body is limited to {MAX_BODY} bytes")
        body = json.loads(environ["wsgi.input"].read(length)) if length else {}
    except (ValueError, RecursionError):
        raise BadRequest("the body is not valid JSON") from None
    if not isinstance(body, dict):
        raise BadRequest("the body must be a JSON object")
    return body
