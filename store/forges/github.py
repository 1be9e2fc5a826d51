"""Pull requests on GitHub. Only its GraphQL API says which comments are hidden or resolved."""

from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from ..text import printable
from .addresses import NewRequest, RequestAddress
from .programs import ForgeError, ForgeProgram
from .remarks import Remark, RequestState, RequestStatus, comment, end_of_log, failing_check

_Node = TypeVar("_Node")
# With --paginate, gh follows the first pageInfo of an answer, so each query has just one.
_PAGE = "(first: 100, after: $endCursor) { pageInfo { hasNextPage endCursor } nodes { %s } }"
_COMMENT = "id body isMinimized authorAssociation author { login }"
_LINE_COMMENT = f"{_COMMENT} state path line originalLine pullRequestReview {{ authorCanPushToRepository isMinimized }}"
_CHECK = (
    "... on CheckRun { name conclusion detailsUrl title databaseId checkSuite { workflowRun { workflow { name } } } } "
    "... on StatusContext { name: context state detailsUrl: targetUrl title: description }"
)
_OF_REQUEST = (
    "query($owner: String!, $name: String!, $number: Int!, $endCursor: String) "
    "{ repository(owner: $owner, name: $name) { pullRequest(number: $number) { %s } } }"
)
COMMENTS = _OF_REQUEST % ("comments" + _PAGE % _COMMENT)
REVIEWS = _OF_REQUEST % ("reviews" + _PAGE % f"{_COMMENT} state authorCanPushToRepository")
THREADS = _OF_REQUEST % (
    "reviewThreads" + _PAGE % f"id isResolved comments(first: 20) {{ totalCount nodes {{ {_LINE_COMMENT} }} }}"
)
LONG_THREAD = (
    "query($id: ID!, $endCursor: String) { node(id: $id) { ... on PullRequestReviewThread { comments"
    + _PAGE % _LINE_COMMENT
    + " } } }"
)
CHECKS = (
    "query($owner: String!, $name: String!, $commit: GitObjectID!, $endCursor: String) "
    "{ repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { statusCheckRollup { contexts"
    + _PAGE % _CHECK
    + " } } } } }"
)
_FAILURES = ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE")


class _Author(Struct):
    login: str


class _Review(Struct, rename="camel"):
    author_can_push_to_repository: bool = False
    is_minimized: bool = False


class _Comment(_Review, kw_only=True):
    """A comment on the request, a review, or a comment on a line."""

    id: str
    body: str
    author: _Author | None = None  # None for a deleted account.
    author_association: str = ""
    state: str = ""
    path: str = ""
    line: int | None = None
    original_line: int | None = None
    pull_request_review: _Review | None = None


class _Connection(Struct, Generic[_Node], rename="camel"):
    nodes: list[_Node]
    total_count: int = 0


class _Thread(Struct, rename="camel"):
    id: str
    is_resolved: bool
    comments: _Connection[_Comment]


class _Check(Struct, rename="camel"):
    name: str
    conclusion: str | None = None
    state: str | None = None
    details_url: str | None = None
    title: str | None = None
    database_id: int | None = None
    check_suite: dict[str, Any] | None = None

    @property
    def workflow(self) -> str:
        """The name of its workflow, if it is a job of GitHub Actions."""
        run = (self.check_suite or {}).get("workflowRun")
        return str(run["workflow"]["name"]) if run else ""


class _Commit(Struct):
    oid: str


class _Request(Struct, rename="camel"):
    state: str
    merge_commit: _Commit | None = None


class _Permission(Struct):
    permission: str  # admin, write, read or none. Maintainers have write, and triagers have read.


def create_words(request: NewRequest) -> list[str]:
    """With --head, gh pushes nothing and makes no fork."""
    words = ["gh", "pr", "create", f"--base={request.base}", f"--head={request.head}", f"--title={request.title}"]
    return [*words, *([f"--repo={request.upstream}"] if request.upstream else []), f"--body={request.body}"]


class GitHubRequest:
    def __init__(self, folder: Path, address: RequestAddress) -> None:
        self._gh, self._address, self._repository = ForgeProgram("gh", folder), address, address.repository
        self._api = ("api", f"--hostname={self._repository.host}")
        self._named = (f"--raw-field=owner={self._repository.owner}", f"--raw-field=name={self._repository.name}")

    def status(self) -> RequestStatus:
        found = self._gh.read(_Request, "pr", "view", str(self._address), "--json", "state,mergeCommit")
        state = {"MERGED": RequestState.MERGED, "CLOSED": RequestState.CLOSED}.get(found.state, RequestState.OPEN)
        return RequestStatus(state, found.merge_commit.oid if found.merge_commit else "")

    def _nodes(self, shape: type[_Node], query: str, *fields: str) -> Iterator[_Node]:
        """Each query asks for one field at each level, down to its list."""
        words = (*self._api, "graphql", "--paginate", f"--raw-field=query={query}", *fields)
        for page in self._gh.pages(dict[str, Any], *words):
            found = page.get("data")
            while found and "nodes" not in found:
                found = next(iter(found.values()))
            try:
                yield from (msgspec.convert(node, shape) for node in (found["nodes"] if found else ()) if node)
            except msgspec.ValidationError as error:
                raise ForgeError(f"gh printed something unexpected: {error}") from None

    def comments(self) -> list[Remark]:
        of_request = (*self._named, f"--field=number={self._address.number}")
        reviews = list(self._nodes(_Comment, REVIEWS, *of_request))
        # A review tells anyone whether its author may push. An association does not: a member may only read.
        writers = {each.author.login: each.author_can_push_to_repository for each in reviews if each.author}
        may_push = cache(self._may_push)
        found = [review for review in reviews if review.state in ("COMMENTED", "CHANGES_REQUESTED")]
        for thread in (each for each in self._nodes(_Thread, THREADS, *of_request) if not each.is_resolved):
            is_whole = len(thread.comments.nodes) >= thread.comments.total_count
            found += (
                thread.comments.nodes if is_whole else self._nodes(_Comment, LONG_THREAD, f"--raw-field=id={thread.id}")
            )
        found += self._nodes(_Comment, COMMENTS, *of_request)
        remarks: list[Remark] = []
        for each in found:
            is_hidden = each.is_minimized or (each.pull_request_review and each.pull_request_review.is_minimized)
            if each.author is None or is_hidden or each.state == "PENDING":
                continue
            login = each.author.login
            if writers[login] if login in writers else each.author_association == "OWNER" or may_push(login):
                remarks.append(comment(each.id, login, each.body, each.path, each.line or each.original_line))
        return remarks

    def _may_push(self, login: str) -> bool:
        """GitHub tells this only to a user who may push. Where it does not, the answer is no."""
        path = f"repos/{self._repository.path}/collaborators/{quote(login, safe='')}/permission"
        try:
            return self._gh.read(_Permission, *self._api, path).permission in ("admin", "write")
        except ForgeError as error:
            if error.is_denied:
                return False
            raise

    def failing_checks(self, commit: str, known: Collection[str]) -> list[Remark]:
        """Return the commit's failing checks, but for those whose ids are `known`."""
        checks = self._nodes(_Check, CHECKS, *self._named, f"--raw-field=commit={commit}")
        # A check that was run again is listed again, with a higher number.
        named = {
            " / ".join(filter(None, [c.workflow, c.name])): c for c in sorted(checks, key=lambda c: c.database_id or 0)
        }
        return [
            failing_check(
                commit, name, printable(check.title or ""), printable(check.details_url or ""), self._log(check)
            )
            for name, check in named.items()
            if (check.conclusion or check.state) in _FAILURES and failing_check(commit, name).id not in known
        ]

    def _log(self, check: _Check) -> str:
        """Only a job of GitHub Actions has a log here, and only once its whole run has ended."""
        if not check.workflow:
            return ""
        result = self._gh.attempt(
            "run", "view", f"--repo={self._repository}", f"--job={check.database_id}", "--log-failed"
        )
        # Each line starts with the names of its job and its step.
        return "" if result.code else end_of_log("\n".join(row.split("\t", 2)[-1] for row in result.text.split("\n")))
