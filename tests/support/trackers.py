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
