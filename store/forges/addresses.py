"""The web addresses of repositories and of pull requests."""

import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import quote, urlsplit

_REQUEST = re.compile(r"(https?://[!-~]+?)/(?:(pull)|(?:-/)?merge_requests)/(\d+)")


class Forge(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    BITBUCKET = "bitbucket"
    CODEBERG = "codeberg"


_NEW_REQUEST_PAGES = {
    Forge.GITHUB: "{upstream}/compare/{base}...{head}?expand=1",
    Forge.GITLAB: "{fork}/-/merge_requests/new"
    "?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}",
    Forge.BITBUCKET: "{fork}/pull-requests/new?source={branch}&dest={base}",
    Forge.CODEBERG: "{upstream}/compare/{base}...{head}",
}


@dataclass(frozen=True, slots=True)
class Repository:
    site: str  # Such as https://github.com, with no password.
    path: str  # Such as acme/shop.

    def __str__(self) -> str:
        return f"{self.site}/{self.path}"

    @property
    def host(self) -> str:
        return urlsplit(self.site).hostname or ""

    @property
    def owner(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def forge(self) -> Forge | None:
        """None for a host whose name does not tell, such as a company's own."""
        return next((forge for forge in Forge if forge in self.host), None)


def repository_at(remote: str) -> Repository | None:
    """Read a remote's address, as git has it. A local path names no repository on a host."""
    if short := re.fullmatch(r"(?:[^@/]+@)?([^:/]+):(?!//)(.+)", remote):
        remote = f"ssh://{short[1]}/{short[2].lstrip('/')}"
    try:
        parts = urlsplit(remote)
    except ValueError:
        return None
    if not parts.hostname:
        return None
    web = parts.scheme in ("http", "https")
    site = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if web else f"https://{parts.hostname}"
    return Repository(site, parts.path.strip("/").removesuffix(".git"))


@dataclass(frozen=True, slots=True)
class RequestAddress:
    """A pull request that exists."""

    repository: Repository
    forge: Forge
    number: int

    def __str__(self) -> str:
        return f"{self.repository}/{'pull' if self.forge is Forge.GITHUB else '-/merge_requests'}/{self.number}"

    @property
    def head_ref(self) -> str:
        """The host keeps the request's last commit here, even after its branch is deleted."""
        return f"refs/{'pull' if self.forge is Forge.GITHUB else 'merge-requests'}/{self.number}/head"


def request_in(text: str) -> RequestAddress | None:
    """Return the first pull request whose address the text holds."""
    found = _REQUEST.search(text)
    repository = found and repository_at(found[1])
    if not found or not repository:
        return None
    return RequestAddress(repository, Forge.GITHUB if found[2] else Forge.GITLAB, int(found[3]))


@dataclass(frozen=True, slots=True)
class NewRequest:
    """A pull request that is to be opened. Its repositories are None where the remotes are local paths."""

    upstream: Repository | None
    fork: Repository | None
    branch: str
    base: str
    title: str = ""
    body: str = ""

    @property
    def head(self) -> str:
        """The branch as GitHub names it upstream."""
        return f"{self.fork.owner}:{self.branch}" if self.fork and self.fork != self.upstream else self.branch

    @property
    def page(self) -> str:
        """The page on which a person can open it, where the host is of a known kind."""
        page = _NEW_REQUEST_PAGES[forge] if self.upstream and (forge := self.upstream.forge) else ""
        names = {"base": quote(self.base), "branch": quote(self.branch), "head": quote(self.head, safe="/:")}
        return page.format(upstream=self.upstream, fork=self.fork or self.upstream, **names)
