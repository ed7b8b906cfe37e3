"""A scripted loopback server that speaks Anthropic's and Ollama's protocols to the real SDKs.

In a test, take the `model_server` fixture; the environment then points both SDKs at it:

    model_server.answer = {"findings": []}                 # every call, as JSON
    model_server.answer = lambda call: {...} or "refusal"  # by call; a string names one of FAULTS
    model_server.script = ["overloaded", {...}]            # the next calls, in order, before `answer`
    model_server.calls[0].prompt

With no answer set, it makes one up that fits the request's schema. By hand:

    python -m tests.support.model_server [--port N] [--delay SECONDS] [--fault NAME]
"""

import argparse
import json
import re
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

#: Faults that are an HTTP status: the status, the message and `Retry-After`.
_STATUSES = {
    "unauthorized": (401, "invalid x-api-key", None),
    "missing": (404, "model not found", None),
    "overflow": (400, "the input length exceeds the context length", None),
    "rate_limit": (429, "too many requests", "0"),
    "long_rate_limit": (429, "too many requests", "3600"),
    "overloaded": (529, "overloaded", "0"),
}
#: Faults that are a reply of status 200 in the wrong form.
_BODIES = {"html": b"<html>Sign in to this network</html>", "empty_object": b"{}"}
_TEXTS = {"rubbish": "Looks good to me!", "wrong_shape": '{"findings": 7}', "no_text": "", "refusal": ""}
FAULTS = (*_STATUSES, *_BODIES, *_TEXTS, "cut_off", "hang", "drop")
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass(frozen=True)
class Call:
    protocol: str
    system: str
    prompt: str
    schema: dict
    body: dict


def finding(path, line, quote="", **more):
    """One finding, as a reviewing model gives it."""
    said = {"title": "It breaks", "explanation": "Given no rows, it raises.", "suggestion": "Check first."}
    rated = {"category": "logic", "severity": "major", "confidence": 0.8}
    return {"path": path, "start_line": line, "end_line": line, "quote": quote} | said | rated | more


def made_up(call):
    """A finding on each file's first added line for a review; for anything else, whatever fits the schema."""
    if "findings" in call.schema.get("properties", {}):
        diffs = re.findall(r'kind="diff" path=("(?:[^"\\]|\\.)*")[^\n]*\n(.*?)\n</untrusted', call.prompt, re.DOTALL)
        added = [(json.loads(path), re.search(r"(?m)^ *(\d+) \+ (.*\S.*)", diff)) for path, diff in diffs]
        return {"findings": [finding(path, int(line[1]), line[2]) for path, line in added if line]}
    return _instance(call.schema, call.schema, zlib.crc32(call.prompt.encode()))


def _instance(schema, root, pick):
    if "$ref" in schema:
        return _instance(root["$defs"][schema["$ref"].rpartition("/")[2]], root, pick)
    if "enum" in schema:
        return schema["enum"][pick % len(schema["enum"])]
    if "anyOf" in schema:
        return _instance(schema["anyOf"][0], root, pick)
    if schema.get("type") == "object":
        return {name: _instance(field, root, pick) for name, field in schema.get("properties", {}).items()}
    if schema.get("type") == "array":
        return [_instance(schema["items"], root, pick + index) for index in range(schema.get("minItems", 1))]
    return {"string": "Made up by the scripted server.", "boolean": True}.get(schema.get("type"), 1)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer = made_up
        self.script = []
        self.calls = []
        #: Seconds that each call takes.
        self.delay = 0.0
        #: What Ollama lists, and what it shows of any model.
        self.models = [{"model": "tiny:latest"}]
        self.shown = {"model_info": {"general.architecture": "llama", "llama.context_length": 131072}}
        self.most_at_once = 0
        self._at_once = 0
        self._changed = threading.Condition()
        self.closing = threading.Event()

    @property
    def environment(self):
        url = f"http://127.0.0.1:{self.server_port}"
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "OLLAMA_HOST": url}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def wait_for_calls(self, number, seconds=30):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.calls) >= number, seconds), f"{len(self.calls)} calls came"

    def decide(self, call):
        with self._changed:
            self.calls.append(call)
            answer = self.script.pop(0) if self.script else self.answer
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            self._changed.notify_all()
        self.closing.wait(self.delay)
        answer = answer(call) if callable(answer) else answer
        with self._changed:
            self._at_once -= 1
        assert not isinstance(answer, str) or answer in FAULTS, answer
        return answer


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(200, {"models": self.server.models})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            self._send(200, self.server.shown)
        elif self.path == "/api/chat":
            system, prompt = (message["content"] for message in body["messages"])
            self._answer(Call("ollama", system, prompt, body["format"], body))
        else:
            schema = body["output_config"]["format"]["schema"]
            self._answer(Call("anthropic", body["system"][0]["text"], body["messages"][0]["content"], schema, body))

    def _answer(self, call):
        answer = self.server.decide(call)
        fault = answer if isinstance(answer, str) else None
        if fault == "hang":
            self.server.closing.wait()
        elif fault in _STATUSES:
            status, message, retry_after = _STATUSES[fault]
            self._send(status, {"error": message if call.protocol == "ollama" else {"message": message}}, retry_after)
        elif fault in _BODIES:
            self._send(200, _BODIES[fault])
        elif fault != "drop":
            # A cut-off answer is valid JSON here, so that only the stop reason gives it away.
            text = _TEXTS.get(fault, '{"findings": []}') if fault else json.dumps(answer)
            self._send(200, (_ollama if call.protocol == "ollama" else _anthropic)(call, text, fault))

    def _send(self, status, body, retry_after=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if data.startswith(b"<") else "application/json")
            self.send_header("Content-Length", str(len(data)))
            if retry_after:
                self.send_header("Retry-After", retry_after)
            self.end_headers()
            self.wfile.write(data)


def _anthropic(call, text, fault):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": call.body["model"],
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": {"cut_off": "max_tokens", "refusal": "refusal"}.get(fault, "end_turn"),
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "cache_read_input_tokens": None},
    }


def _ollama(call, text, fault):
    return {
        "model": call.body["model"],
        "message": {"role": "assistant", "content": text},
        "done": True,
        "done_reason": "length" if fault == "cut_off" else "stop",
        "prompt_eval_count": INPUT_TOKENS,
        "eval_count": OUTPUT_TOKENS,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve made-up answers on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0.0)
    parser.add_argument("--fault", choices=FAULTS)
    options = parser.parse_args()
    with ModelServer(options.port) as server, suppress(KeyboardInterrupt):
        server.delay, server.answer = options.delay, options.fault or made_up
        print("export", *(f"{name}={value}" for name, value in server.environment.items()), flush=True)
        server.closing.wait()
