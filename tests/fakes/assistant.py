"""An OpenAI-compatible server on loopback."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-a-key-for-tests"
MODEL = "drafter"


def completion(text, finish="stop"):
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}]}


class Assistant:
    """`drafts` has each intent's wordings. `script` has what to do first: a (status, body, headers), or a function."""

    def __init__(self, drafts):
        self.drafts, self.script, self.requests = drafts, [], []
        assistant = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, reply, headers = assistant.answer(self.path, self.headers["Authorization"], body)
                data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in (headers | {"Content-Length": len(data)}).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.settings = {"url": f"http://127.0.0.1:{self._server.server_port}/v1", "model": MODEL, "api_key": KEY}

    @property
    def asked(self):
        return [label for body in self.requests for label in labels_in(body["messages"][-1]["content"])]

    def answer(self, path, authorization, body):
        if path != "/v1/chat/completions":
            return 404, "404 page not found", {}
        if authorization != f"Bearer {KEY}":
            return 401, {"error": {"message": f"Incorrect API key provided: {authorization}"}}, {}
        if body["model"] != MODEL:
            return 404, {"error": {"message": f"model '{body['model']}' not found"}}, {}
        self.requests.append(body)
        step = self.script.pop(0) if self.script else None
        if step := step() if callable(step) else step:
            return step
        return 200, completion(self.reply_to(body["messages"][-1]["content"])), {}

    def reply_to(self, request):
        rows = "\n".join(f'"{text}",{label}' for label in labels_in(request) for text in self.drafts.get(label, ()))
        return f"Sure, here they are:\n\n```csv\ntext,intent\n{rows}\n```\n\nTell me if you want more, thanks"

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def labels_in(request):
    return re.findall(r"^intent: (.+)$", request, re.MULTILINE)
