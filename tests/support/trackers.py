"""Backlogs of other trackers, written as those trackers write them."""

import json

CONFIG = 'project_name: "Shop"\ndefault_status: "To Do"\nstatuses: ["To Do", "In Progress", "Done"]\n'


def backlog_md_task(repo, id, title, body="", folder="backlog/tasks", **fields):
    """Write one task, with each field's value as raw YAML."""
    root = folder.partition("/")[0]
    if not (repo.root / root / "config.yml").exists():
        repo.write(f"{root}/config.yml", CONFIG)
    fields = {"id": id, "title": json.dumps(title), "status": "To Do", "created_date": "'2025-06-03 10:00'", **fields}
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items() if value is not None)
    return repo.write(f"{folder}/{id.lower()} - {title.replace(' ', '-')[:20]}.md", f"---\n{lines}---\n\n{body}\n")


def issue(number, title, body="", **fields):
    address = f"https://github.example/shop/shop/issues/{number}"
    usual = {"state": "OPEN", "url": address, "createdAt": "2025-06-03T10:00:00Z", "labels": []}
    return {"number": number, "title": title, "body": body, **usual, **fields}


def by_title(shop, *flags):
    return {row["title"]: row for row in shop.cli_json("ls", *flags)}


def bead(id, title, **fields):
    """Return one line of beads. A field that is named after a kind of link gives the id that it links to."""
    kinds = [kind for kind in ("blocks", "waits-for", "related", "parent_child") if kind in fields]
    links = [{"issue_id": id, "depends_on_id": fields.pop(kind), "type": kind} for kind in kinds]
    usual = {"status": "open", "priority": 2, "created_at": "2026-01-05T09:30:00-08:00", "dependencies": links}
    return json.dumps({"id": id, "title": title, **usual, **fields}, ensure_ascii=False) + "\n"


def tagged(*tasks, tag="master"):
    return {tag: {"tasks": list(tasks), "metadata": {}}}
