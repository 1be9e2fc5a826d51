import json
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from aitboard.app.mcp.running import CommandRunner
from aitboard.app.mcp.server import build_server
from aitboard.app.mcp.tools import AgentTools
from aitboard.store.state.runs import Phase
from aitboard.workflow.agent.connect import TOOL_NAMES, server_command
from support.flights import flying, lay_out, worktree

PLAN = "---\nedits: [lib/auth.py]\n---\nRetry – once.\n"


def in_process(repo, task=""):
    return Client(build_server(AgentTools(CommandRunner(repo.root), task)))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return json.loads(result.content[0].text)


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def test_an_agent_goes_from_plan_to_done_over_stdio_with_a_stripped_environment(repo):
    lay_out(repo).task(1)
    repo.commit()
    repo.run("pick", 1, "--no-launch", env={"AIT_AGENT_PID": str(os.getpid())})
    python, *words = server_command()
    # The SDK's client passes on little more than HOME and PATH. The task is found by the process that its lock names.
    async with Client(StdioServerParameters(command=python, args=words, cwd=repo.root / "lib")) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tuple(tools) == TOOL_NAMES
        assert tools["triage"].annotations.read_only_hint and not tools["say_done"].annotations.read_only_hint
        assert not (await call(client, "submit_plan", plan=PLAN))["missing"]
        assert repo.read("aiplans/p1_task.md") == PLAN
        await call(client, "ask_user", question="--once or twice?", choices=["-1", "2"])
        assert repo.json("flight", 1)["question"]["choices"] == ["-1", "2"]
        assert "waits for approval" in await refusal(client, "say_done")
        repo.run("plan", "approve", 1)
        assert (await call(client, "say_done", summary="--help"))["task"] == "1"
    assert repo.snapshot().runs["1"].phase is Phase.TO_REVIEW


async def test_the_reading_tools_answer_as_the_commands_do(repo):
    lay_out(repo)
    flying(repo, 1, "lib/auth.py")
    flying(repo, 2, "lib/auth.py")
    repo.commit()
    async with in_process(repo, "1") as client:
        assert await call(client, "list_tasks") == repo.json("ls")
        assert await call(client, "show_task", task=2) == repo.json("show", 2)
        assert await call(client, "check_premise") == repo.json("premise", 1)
        assert (await call(client, "check_admission"))["verdict"] == "CONFLICT"
        assert await call(client, "triage") == repo.json("triage")
        assert [row["task"] for row in await call(client, "who_is_editing", path="lib/auth.py")] == ["1", "2"]
        short = await client.call_tool("list_tasks", {"limit": 1})
        assert len(json.loads(short.content[0].text)) == 1 and "1 more" in short.content[1].text


async def test_a_task_id_may_be_a_number_wherever_one_is_taken(repo):
    for id in (1, 2, 3):
        repo.task(id)
    repo.commit()
    async with in_process(repo) as client:
        assert await call(client, "triage", tasks=[1, "2"]) == repo.json("triage", 1, 2)
        await call(client, "create_task", title="Part", depends=[1, 2], parent=3)
    assert repo.snapshot().backlog.tasks["3_1"].depends == ("1", "2")


async def test_null_for_an_optional_argument_leaves_it_out_and_the_schema_says_so(repo):
    async with in_process(repo) as client:
        made = await call(client, "create_task", title="null", description=None, priority=None, labels=None)
        assert await call(client, "list_tasks", status=None, limit=None) == repo.json("ls")
        assert (await call(client, "show_task", task=made["id"]))["title"] == "null"
        assert "title" in await refusal(client, "create_task", title=None)
        schema = next(tool for tool in (await client.list_tools()).tools if tool.name == "create_task").input_schema
    assert [name for name, rules in schema["properties"].items() if "'null'" not in str(rules)] == ["title"]


async def test_a_task_and_a_conclusion_are_kept_as_given_and_committed(repo):
    async with in_process(repo, "7") as client:
        made = await call(client, "create_task", title="--修正 it", description="Two\nlines", labels=["a", "b"])
        shown = await call(client, "show_task", task=made["id"])
        assert (shown["title"], shown["description"], shown["labels"]) == ("--修正 it", "Two\nlines", ["a", "b"])
        kept = await call(client, "record_conclusion", subject="-x?", decision="Yes", evidence=["README.md"])
        assert kept["task"] == "7"
        assert (await call(client, "check_conclusion", subject="-x?"))["outcome"] == "reuse"
    assert repo.git("status", "--porcelain") == ""


async def test_a_failure_is_a_tool_error_that_names_its_cause(repo, tmp_path):
    async with in_process(repo) as client:
        assert "give its id as `task`" in await refusal(client, "show_task")
        assert "t9" in await refusal(client, "show_task", task="9")
        assert "not a task id" in await refusal(client, "check_premise", task="--all")
        assert "cannot be passed on" in await refusal(client, "who_is_editing", path="a\0b")
    async with in_process(repo, "1") as client:
        assert "you work on t1" in await refusal(client, "submit_plan", plan=PLAN, task="2")
    async with Client(build_server(AgentTools(CommandRunner(tmp_path)))) as client:
        assert "not in a git checkout" in await refusal(client, "list_tasks")


async def test_an_agent_s_task_is_found_from_its_worktree_and_gaps_reach_the_model(repo, monkeypatch):
    lay_out(repo).task(3, status="Implementing")
    monkeypatch.chdir(worktree(repo, 3).root / "lib")
    async with in_process(repo) as client:
        assert (await call(client, "show_task"))["id"] == "3"
        result = await client.call_tool("who_is_editing", {"path": "auth.py"})
        assert "not known which files t3 will edit" in result.content[1].text


def test_no_other_command_loads_the_sdk():
    script = "import sys; from aitboard.app.cli.commands import aitboard; aitboard(['--help'], standalone_mode=False)"
    run = subprocess.run([sys.executable, "-P", "-c", f"{script}; sys.exit('mcp' in sys.modules)"], capture_output=True)
    assert run.returncode == 0 and b"mcp" in run.stdout
