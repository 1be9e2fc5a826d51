"""A made-up project of any size, with a history, for the benchmarks. The same arguments give the same project."""

import random
import subprocess
import time
from pathlib import Path

FILES = [f"src/area{area}/module{number}.py" for area in range(40) for number in range(50)]
WORDS = ["cache", "retry", "export", "search", "login", "token", "order", "cart", "price", "index", "report", "queue"]


def git(root, *words, data=None):
    return subprocess.run(["git", "-C", root, *words], input=data, check=True, capture_output=True).stdout.decode()


def _data(text):
    return f"data {len(text)}\n{text}\n"


def _history(commits, rng):
    """A fast-import stream. A few files get most of the commits, as in real projects."""
    contents = {path: [f"value_{line} = 0\n" for line in range(40)] for path in FILES}
    began = int(time.time()) - 300 * commits
    for number in range(commits):
        changed = FILES if number == 0 else {FILES[int(len(FILES) * rng.random() ** 3)] for _ in range(3)}
        yield f"commit refs/heads/main\ncommitter Dev <dev@example.com> {began + 300 * number} +0000\n"
        yield _data(f"Change {rng.choice(WORDS)} (t{900_000 + number // 3})")
        for path in sorted(changed):
            line = rng.randrange(40)
            contents[path][line] = f"value_{line} = {number}\n"
            yield f"M 100644 inline {path}\n{_data(''.join(contents[path]))}"


def _task(number, baseline, created, rng):
    files = rng.sample(FILES, 3)
    fields = {
        "status": "Implementing" if number % 100 == 7 and number < 600 else "Ready",
        "priority": rng.choice(["high", "medium", "low"]),
        "labels": f"[{rng.choice(WORDS)}]",
        "depends": f"[{number - 1}]" if number % 5 == 0 else "[]",
        "created_at": created,
    }
    if baseline:
        fields |= {"premise_baseline": baseline, "file_references": f"[{files[0]}:5-15, {files[1]}, {files[2]}]"}
    sentences = (f"{' '.join(rng.choices(WORDS, k=30))}, in `{rng.choice(files)}`." for _ in range(12))
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{header}---\n\n" + "\n\n".join(sentences) + "\n"


def generate(root: Path, tasks: int, commits: int, opted_in: int, spread: int = 1000) -> Path:
    """The tasks are written at random moments among the last `spread` commits."""
    rng = random.Random(1)
    (root / "aitasks").mkdir(parents=True)
    git(root, "init", "-q", "-b", "main")
    git(root, "config", "user.name", "Dev")
    git(root, "config", "user.email", "dev@example.com")
    git(root, "fast-import", "--quiet", data="".join(_history(commits, rng)).encode())
    git(root, "reset", "-q", "--hard")
    recent = git(root, "log", f"-{spread}", "--format=%H %cd", "--date=format-local:%Y-%m-%d %H:%M").splitlines()
    for index in range(tasks):
        commit, _, created = rng.choice(recent).partition(" ")
        text = _task(100 + index, commit if index < opted_in else "", created, rng)
        (root / "aitasks" / f"t{100 + index}_{'_'.join(rng.sample(WORDS, 4))}.md").write_text(text)
    git(root, "add", "aitasks")
    git(root, "commit", "-qm", "Add the tasks")
    return root
