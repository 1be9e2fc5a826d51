"""A small code base with tasks in flight, for the admission checks."""

FILES = [
    *("lib/auth.py", "lib/cart.py", "lib/deep/pay.py", "docs/guide.md", "tests/test_auth.py", "Makefile"),
    *("web/[id]/page.tsx", "web/i/page.tsx", "café/menu.rb"),
]
TEXT = "".join(f"line {number}\n" for number in range(1, 31))


def lay_out(repo):
    repo.commit("Add the code", {".gitignore": "aiwork/\n*.log\n", **dict.fromkeys(FILES, TEXT)})
    return repo


def planned(repo, id, *edits, prose="", status="Ready", **fields):
    repo.task(id, status=status, **fields)
    repo.plan(id, prose, edits=list(edits) or None)


def flying(repo, id, *edits, **fields):
    planned(repo, id, *edits, status="Implementing", **fields)


def worktree(repo, id):
    repo.git("worktree", "add", "-q", "-b", f"aitask/t{id}_task", f"aiwork/t{id}_task")
    return type(repo)(repo.root / f"aiwork/t{id}_task")


def survey(repo):
    context = repo.context()
    return context.admission.survey(context.reader.read_with_origin())


def admit(repo, id="1"):
    context = repo.context()
    return context.admission.check(context.reader.read_with_origin(), id)
