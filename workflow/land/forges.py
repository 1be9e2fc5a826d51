"""Opening a pull request with `gh` or `glab`, or else naming the page on which a person can open it."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from ...store.errors import Refused
from ...store.runner import Command, ProgramError

_SECONDS = 120
_UNATTENDED = {
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GLAB_NO_PROMPT": "1",
    "GLAB_CHECK_UPDATE": "false",
}
_OPENED = re.compile(r"https?://\S+/(?:pull|merge_requests)/\d+")
_NEW_REQUEST_PAGES = {
    "github": "compare/{base}...{branch}?expand=1",
    "gitlab": "-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}",
    "bitbucket": "pull-requests/new?source={branch}&dest={base}",
    "codeberg": "compare/{base}...{branch}",
}


@dataclass(frozen=True, slots=True)
class ReviewRequest:
    remote: str  # The remote's address, as git has it.
    branch: str
    base: str
    title: str = ""
    body: str = ""


def web_page(remote: str) -> str:
    """Return the repository's web page, without any password in the remote's address. A local path has none."""
    if short := re.fullmatch(r"(?:[^@/]+@)?([^:/]+):(?!//)(.+)", remote):
        remote = f"ssh://{short[1]}/{short[2].lstrip('/')}"
    parts = urlsplit(remote)
    if not parts.hostname:
        return ""
    web = parts.scheme in ("http", "https")
    site = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if web else f"https://{parts.hostname}"
    return site + parts.path.rstrip("/").removesuffix(".git")


def _forge(remote: str) -> str:
    host = urlsplit(web_page(remote)).hostname or ""
    return next((name for name in _NEW_REQUEST_PAGES if name in host), "")


def new_request_page(request: ReviewRequest) -> str:
    """Return the page on which a person can open the pull request, where the host is of a known kind."""
    page = _NEW_REQUEST_PAGES.get(_forge(request.remote), "")
    return page and f"{web_page(request.remote)}/{page.format(base=quote(request.base), branch=quote(request.branch))}"


def _commands(request: ReviewRequest) -> dict[str, list[str]]:
    branch, base, title, body = request.branch, request.base, f"--title={request.title}", request.body
    gh = ["gh", "pr", "create", f"--base={base}", f"--head={branch}", title, f"--body={body}"]
    glab = ["glab", "mr", "create", f"--target-branch={base}", f"--source-branch={branch}", title]
    return {"github": gh, "gitlab": [*glab, f"--description={body}", "--yes"]}


def open_request(folder: Path, request: ReviewRequest, *, name_repository: bool) -> str | None:
    """Return the address of the pull request, which may have been open already. None means that no tool is installed.

    A host of no known kind may be a company's own, so each installed tool is tried on it.
    """
    forge, page = _forge(request.remote), web_page(request.remote)
    failures: list[str] = []
    for name, command in _commands(request).items():
        if forge in ("", name) and shutil.which(command[0]):
            code, output = _run([*command, *([f"--repo={page}"] if name_repository and page else [])], folder)
            if code == 0 or "already exists" in " ".join(output.split()):
                return _address_in(output, page)
            failures.append(f"{command[0]} failed: {' '.join(output.split())[:300]}")
    if failures:
        raise Refused("; ".join(failures))
    return None


def _address_in(output: str, page: str) -> str:
    """GitLab names a merge request that was open already by its number alone."""
    address, number = _OPENED.search(output), re.search(r"!(\d+)", output)
    return address[0] if address else f"{page}/-/merge_requests/{number[1]}" if number else page


def _run(command: list[str], folder: Path) -> tuple[int, str]:
    try:
        result = Command(command, folder, _UNATTENDED).run(_SECONDS)
    except ProgramError as error:
        return 1, str(error)
    return result.code, result.errors + result.data.decode(errors="replace")
