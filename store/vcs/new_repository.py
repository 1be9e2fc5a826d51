"""Making a repository with a made-up history, as the demo does."""

from pathlib import Path

from ..git import Git

# The user's own hooks, signing and line ends must not reach a repository that is made for them.
_PLAIN_SETTINGS = {
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
    "core.excludesFile": "",
    "core.autocrlf": "false",
}


def create_repository(root: Path, name: str, email: str) -> Git:
    """Make an empty repository on the branch `main`, whose commits are by this author."""
    root.mkdir(parents=True, exist_ok=True)
    git = Git(root)
    git.run("init", "--quiet", "--template=", "--initial-branch=main")
    for key, value in {**_PLAIN_SETTINGS, "user.name": name, "user.email": email}.items():
        git.run("config", key, value)
    return git


def commit_all_at(git: Git, subject: str, moment: float) -> str:
    """Commit the whole working tree as of `moment`, and return the commit's id."""
    date = f"{moment:.0f} +0000"
    git.run("add", "--all")
    git.run("commit", "--quiet", "-m", subject, env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})
    return git.text("rev-parse", "HEAD")
