"""The four web APIs: how each writes a conversation, and how it wants a step and its usage back."""

import json
import shlex
import time
import uuid
from dataclasses import dataclass

from agents.steps import Ask, Call, Read, Say, Shell, Write

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50
QUESTION = {
    "header": "Storage",
    "question": "Where shall the sessions live?",
    "options": [{"label": "Memory", "description": "Fast"}, {"label": "Disk", "description": "Safe"}],
}


@dataclass
class Turn:
    from_user: bool  # Otherwise it is a tool's result.
    text: str


@dataclass
class Conversation:
    request: dict
    turns: list
    is_main: bool  # Programs also ask for titles and for routing advice, which no script answers.


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or [])


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


class AnthropicMessages:
    side_answer = Say("A title")

    def read(self, request):
        turns = []
        for content in (message["content"] for message in request["messages"] if message["role"] == "user"):
            for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                is_result = part["type"] == "tool_result"
                turns.append(Turn(not is_result, _text(part.get("content" if is_result else "text"))))
        return Conversation(request, turns, any(tool.get("name") == "Read" for tool in request.get("tools", [])))

    def tool_call(self, step):
        match step:
            case Read(path):
                return "Read", {"file_path": str(path)}
            case Write(path, text):
                return "Write", {"file_path": str(path), "content": text}
            case Shell(command):
                return "Bash", {"command": command}
            case Call(tool, arguments):
                return f"mcp__aitboard__{tool}", arguments
            case Ask():
                return "AskUserQuestion", {"questions": [{**QUESTION, "multiSelect": False}]}

    def usage_limit(self, until):
        facts = {"status": "rejected", "reset": str(until), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in facts.items()}
        return {"type": "error", "error": {"type": "rate_limit_error", "message": "Rate limited"}}, headers

    def reply(self, step, conversation):
        if isinstance(step, Say):
            block, delta, ending = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}, "end_turn"
        else:
            name, arguments = self.tool_call(step)
            block, ending = {"type": "tool_use", "id": _new_id("toolu"), "name": name, "input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        message = {"type": "message", "id": _new_id("msg"), "role": "assistant", "usage": usage, "content": []}
        message["model"] = conversation.request["model"]
        if not conversation.request.get("stream"):
            return {**message, "content": [{"type": "text", "text": "A title"}], "stop_reason": "end_turn"}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
            {"type": "message_stop"},
        ]


class OpenAIResponses:
    side_answer = Say("A title")

    def read(self, request):
        turns = [
            Turn("content" in item, _text(item.get("content") or item.get("output")))
            for item in request["input"]
            if item.get("role") == "user" or item.get("type", "").endswith("call_output")
        ]
        return Conversation(request, turns, not (request.get("text") or {}).get("format"))

    def tool_call(self, step):
        match step:
            case Read(path):
                return self.tool_call(Shell(shlex.join(["cat", str(path)])))
            case Write(path, text):
                lines = ["*** Begin Patch", f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())]
                patch = "\n".join([*lines, "*** End Patch", ""])
                return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
            case Shell(command, escalate):
                leave = {"sandbox_permissions": "require_escalated", "justification": "May I?"} if escalate else {}
                return self._function("exec_command", {"cmd": command, "yield_time_ms": 30000, **leave})
            case Call(tool, arguments):
                return {**self._function(tool, arguments), "namespace": "mcp__aitboard"}
            case Ask():
                return self._function("request_user_input", {"questions": [{**QUESTION, "id": "storage"}]})

    def usage_limit(self, until):
        return {"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": until}}, {}

    def _function(self, name, arguments):
        return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}

    def reply(self, step, conversation):
        if isinstance(step, Say):
            content = [{"type": "output_text", "text": step.text}]
            item = {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
        else:
            item = {**self.tool_call(step), "call_id": _new_id("call")}
        response = {"id": _new_id("resp")}
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        usage["total_tokens"] = sum(usage.values())
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]


class OpenAIChat:
    side_answer = Say("A title")

    def read(self, request):
        said = (message for message in request["messages"] if message["role"] in ("user", "tool"))
        turns = [Turn(message["role"] == "user", _text(message["content"])) for message in said]
        return Conversation(request, turns, bool(request.get("tools")))

    def tool_call(self, step):
        match step:
            case Read(path):
                return "read", {"filePath": str(path)}
            case Write(path, text):
                return "write", {"filePath": str(path), "content": text}
            case Shell(command):
                return "bash", {"command": command, "description": "A step of the script"}
            case Call(tool, arguments):
                return f"aitboard_{tool}", arguments
            case Ask():
                return "question", {"questions": [QUESTION]}

    def usage_limit(self, until):
        error = {"type": "tokens", "code": "rate_limit_exceeded", "message": "Rate limit reached for tokens per day"}
        return {"error": error}, {"retry-after": str(until - int(time.time()))}

    def reply(self, step, conversation):
        if isinstance(step, Say):
            delta, ending = {"content": step.text}, "stop"
        else:
            name, arguments = self.tool_call(step)
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
            delta, ending = {"tool_calls": [call]}, "tool_calls"
        choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": ending}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return [{"id": _new_id("chat"), "choices": [choice], "usage": usage}]


class GeminiContent:
    side_answer = Say(json.dumps({"reasoning": "It is done.", "next_speaker": "user"}))

    def __init__(self, streamed):
        self.streamed = streamed

    def read(self, request):
        parts = (part for content in request["contents"] if content.get("role") == "user" for part in content["parts"])
        turns = [
            Turn(False, json.dumps(part["functionResponse"]["response"]))
            if "functionResponse" in part
            else Turn(True, part.get("text", ""))
            for part in parts
        ]
        return Conversation(request, turns, self.streamed)

    def tool_call(self, step):
        match step:
            case Read(path):
                return "read_file", {"file_path": str(path)}
            case Write(path, text):
                return "write_file", {"file_path": str(path), "content": text}
            case Shell(command):
                return "run_shell_command", {"command": command}
            case Call(tool, arguments):
                return f"mcp_aitboard_{tool}", arguments
            case Ask():
                return "ask_user", {"questions": [{**QUESTION, "type": "choice"}]}

    def usage_limit(self, until):
        wait, kind = f"{until - int(time.time())}s", "type.googleapis.com/google.rpc."
        details = [
            {"@type": f"{kind}ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
            {"@type": f"{kind}RetryInfo", "retryDelay": wait},
        ]
        message = f"Quota exceeded for this model. Please retry in {wait}."
        return {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": message, "details": details}}, {}

    def reply(self, step, conversation):
        if isinstance(step, Say):
            part = {"text": step.text}
        else:
            part = {"functionCall": dict(zip(("name", "args"), self.tool_call(step), strict=True))}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        usage["totalTokenCount"] = sum(usage.values())
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        reply = {"candidates": [candidate], "usageMetadata": usage}
        return [reply] if self.streamed else reply


_WIRES = {
    "/v1/messages": AnthropicMessages(),
    "/v1/responses": OpenAIResponses(),
    "/v1/chat/completions": OpenAIChat(),
    ":streamGenerateContent": GeminiContent(streamed=True),
    ":generateContent": GeminiContent(streamed=False),
}


def wire_for(path):
    return next((wire for ending, wire in _WIRES.items() if path.partition("?")[0].endswith(ending)), None)
