"""Merge requests on GitLab, through its REST API."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from ..text import printable
from .addresses import NewRequest, RequestAddress
from .programs import ForgeError, ForgeProgram
from .remarks import Remark, RequestState, RequestStatus, comment, end_of_log, failing_check

_DEVELOPER = 30  # The lowest role that may push.


class _Pipeline(Struct):
    id: int
    project_id: int  # A fork's pipeline runs in the fork.
    status: str
    web_url: str = ""


class _Request(Struct):
    state: str
    sha: str | None = None
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None
    head_pipeline: _Pipeline | None = None


class _Author(Struct):
    id: int
    username: str


class _Position(Struct):
    new_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


class _Note(Struct):
    id: int
    body: str
    author: _Author
    system: bool = False  # GitLab wrote it, as in "added 1 commit".
    resolved: bool | None = None
    internal: bool | None = None  # Only members see it. Older hosts call that confidential.
    confidential: bool | None = None
    position: _Position | None = None


class _Discussion(Struct):
    notes: list[_Note]


class _Member(Struct):
    access_level: int


class _Job(Struct):
    id: int
    name: str
    allow_failure: bool = False
    web_url: str = ""


def create_words(request: NewRequest) -> list[str]:
    """Without --fill or --push, glab pushes nothing."""
    words = ["glab", "mr", "create", f"--target-branch={request.base}", f"--source-branch={request.branch}", "--yes"]
    places = [f"--repo={request.upstream}", f"--head={request.fork or request.upstream}"] if request.upstream else []
    return [*words, *places, f"--title={request.title}", f"--description={request.body}"]


class GitLabRequest:
    def __init__(self, folder: Path, address: RequestAddress) -> None:
        self._glab, self._api = ForgeProgram("glab", folder), ("api", f"--hostname={address.repository.host}")
        self._project = f"projects/{quote(address.repository.path, safe='')}"
        self._request = f"{self._project}/merge_requests/{address.number}"

    def status(self) -> RequestStatus:
        found = self._glab.read(_Request, *self._api, self._request)
        state = {"merged": RequestState.MERGED, "closed": RequestState.CLOSED}.get(found.state, RequestState.OPEN)
        return RequestStatus(state, found.merge_commit_sha or found.squash_commit_sha or "")

    def comments(self) -> list[Remark]:
        pages = self._glab.pages(list[_Discussion], *self._api, "--paginate", f"{self._request}/discussions")
        may_push, remarks = cache(self._may_push), list[Remark]()
        for note in (note for page in pages for discussion in page for note in discussion.notes):
            if not (note.system or note.resolved or note.internal or note.confidential) and may_push(note.author.id):
                at = note.position or _Position()
                remarks.append(
                    comment(note.id, note.author.username, note.body, at.new_path or "", at.new_line or at.old_line)
                )
        return remarks

    def _may_push(self, user: int) -> bool:
        """With `all`, a role that comes from a group counts too."""
        try:
            return (
                self._glab.read(_Member, *self._api, f"{self._project}/members/all/{user}").access_level >= _DEVELOPER
            )
        except ForgeError as error:
            if error.is_denied:
                return False
            raise

    def failing_checks(self, commit: str, known: Collection[str]) -> list[Remark]:
        """Return the commit's failing jobs, but for those whose ids are `known`."""
        request = self._glab.read(_Request, *self._api, self._request)
        pipeline = request.head_pipeline
        if request.sha != commit or pipeline is None or pipeline.status != "failed":
            return []
        project = f"projects/{pipeline.project_id}"
        pages = self._glab.pages(
            list[_Job], *self._api, "--paginate", f"{project}/pipelines/{pipeline.id}/jobs?scope=failed"
        )
        jobs = [job for page in pages for job in page if not job.allow_failure]
        # A pipeline also fails on its own settings, or through another that it started.
        found = [] if jobs else [failing_check(commit, "the pipeline", printable(pipeline.web_url))]
        for job in (job for job in jobs if failing_check(commit, job.name).id not in known):
            trace = self._glab.attempt(*self._api, f"{project}/jobs/{job.id}/trace")
            found.append(
                failing_check(commit, job.name, printable(job.web_url), "" if trace.code else end_of_log(trace.text))
            )
        return [remark for remark in found if remark.id not in known]
