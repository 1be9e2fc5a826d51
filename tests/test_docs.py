import re
from pathlib import Path

from aitboard.app.cli.main import aitboard
from aitboard.app.keys import BY_ID, KeyNames

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_keys_page_gives_every_binding_as_the_app_has_it():
    rows = re.findall(r"^\| (`.+`|palette) \| `(\w+)` \| (.+) \|$", (ROOT / "docs/keys.md").read_text("utf-8"), re.M)
    documented = {id: (keys.replace("`", ""), does) for keys, id, does in rows}
    assert documented == {
        id: (KeyNames({}).written(id, 2) or "palette", binding.tooltip) for id, binding in BY_ID.items()
    }


def test_the_commands_page_names_every_command():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in aitboard.list_commands(None) if not re.search(rf"`{name}[ `]", page)] == []


def test_every_link_leads_to_a_page_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):]+)\)", page.read_text("utf-8"))]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        headings = re.findall(r"^#+ (.+)", (page.parent / (name or page.name)).read_text("utf-8"), re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ], (page, link)
