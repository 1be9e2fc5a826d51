import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_keys_page_gives_every_binding_as_the_app_has_it():
    assert (ROOT / "docs/keys.md").read_text("utf-8") == runpy.run_path(ROOT / "docs/key_tables.py")["page"]()


def test_the_generated_tables_are_those_that_make_docs_would_write():
    reference = runpy.run_path(ROOT / "docs/reference.py")
    for page in reference["PAGES"]:
        assert page.read_text("utf-8") == reference["current"](page)


def test_every_link_leads_to_a_page_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):]+)\)", page.read_text("utf-8"))]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        headings = re.findall(r"^#+ (.+)", (page.parent / (name or page.name)).read_text("utf-8"), re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ], (page, link)
