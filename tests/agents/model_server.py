"""A model that follows a test's script, behind the four programs' web APIs."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agents.steps import Fail, Hold, Outage, Say, UsageLimit
from agents.wires import wire_for

NO_CREDIT = "Your credit balance is too low"


@dataclass
class Model:
    """The newest user message that holds a cue chooses the script. Each tool result since then moves it on a step."""

    scripts: dict = field(default_factory=dict)
    conversations: list = field(default_factory=list)

    def on(self, cue, *steps):
        self.scripts[cue] = steps

    def next_step(self, conversation):
        self.conversations.append(conversation)
        steps, done = (), 0
        for turn in conversation.turns:
            cues = [cue for cue in self.scripts if cue in turn.text] if turn.from_user else []
            if cues:
                steps, done = self.scripts[max(cues, key=turn.text.rfind)], 0
            elif not turn.from_user:
                done += 1
        return steps[done] if done < len(steps) else Say("That is all.")

    @property
    def messages(self):
        """What the user has said in the newest conversation."""
        return [turn.text for last in self.conversations[-1:] for turn in last.turns if turn.from_user]

    @property
    def results(self):
        return [turn.text for last in self.conversations[-1:] for turn in last.turns if not turn.from_user]

    def was_told(self, text):
        return any(text in message for message in self.messages)

    def has_seen(self, text):
        """Say whether the text reached the model in any role."""
        return any(json.dumps(text)[1:-1] in json.dumps(each.request) for each in self.conversations)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        """The proxy variables point here too, so that a call to an outside host fails at once."""
        self._answer(403, {})

    def do_GET(self):
        self._answer(404, {})

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        wire = wire_for(self.path)
        if wire is None:
            return self._answer(404, {})
        conversation = wire.read(json.loads(body))
        step = self.server.model.next_step(conversation) if conversation.is_main else wire.side_answer
        if isinstance(step, Hold):
            step.released.wait(120)
            step = Say("Sorry to keep you.")
        if isinstance(step, Fail):
            error = {"type": "invalid_request_error", "code": 400, "message": NO_CREDIT}
            return self._answer(400, {"type": "error", "error": error})
        if isinstance(step, UsageLimit):
            return self._answer(429, *wire.usage_limit(step.until))
        if isinstance(step, Outage):
            error = {"type": "overloaded_error", "code": 503, "status": "UNAVAILABLE", "message": "Overloaded"}
            return self._answer(503, {"type": "error", "error": error}, {"retry-after-ms": "100"})
        self._answer(200, wire.reply(step, conversation))

    def _answer(self, status, reply, headers=()):
        """A list is sent as server-sent events, and anything else as one JSON value."""
        streamed = isinstance(reply, list)
        data = ("".join(map(_event, reply)) if streamed else json.dumps(reply)).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.send_header("Content-Length", str(len(data)))
            for name in headers:
                self.send_header(name, headers[name])
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The program was interrupted while it waited.


def _event(value):
    name = f"event: {value['type']}\n" if "type" in value else ""
    return f"{name}data: {json.dumps(value)}\n\n"


class ModelServer(ThreadingHTTPServer):
    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()
