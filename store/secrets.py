"""Telling whether a file looks like a secret, by its name or by a credential in it."""

import re
from pathlib import Path, PurePosixPath

_NAME = re.compile(
    r"""
      \.env(\..+)? | .+\.env | \.dev\.vars | \.netrc | _netrc | \.pgpass | \.pypirc | \.htpasswd | \.git-credentials
    | id_(rsa|dsa|ecdsa|ed25519)(_sk)? | .+\.(key|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup|secret|token)
    | \.?(credentials?|secrets?|tokens?|api[_-]?keys?) | kubeconfig
    | (.*[._-])?(credentials?|secrets?|api[_-]?keys?)(\.\w+)?\.(json|ya?ml|toml|ini|txt|csv|tfvars|properties)
    | (client[_-]secret|service[_-]?account).*\.json
    """,
    re.I | re.X,
)
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|dist|defaults?|schema)([._-]|$)", re.I)
_CREDENTIAL = re.compile(
    rb"""
      -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----(\s|\\n)+[\w+/:-]{9}
    | \b(AKIA|ASIA)(?!\w*EXAMPLE)[A-Z0-9]{16}\b
    | \b(gh[pousr]_|github_pat_|glpat-|npm_|pypi-AgE|sk-ant-|sk-proj-|[sr]k_live_|xox[bpas]-|AIza)(?=[\w-]*\d)[\w-]{20,}
    | _authToken=(?!\$)\S{8}
    """,
    re.X,
)
_MOST_READ = 200_000


def has_secret_name(path: str) -> bool:
    """Say whether files of this name usually hold secrets. A template, such as `.env.example`, does not."""
    name = PurePosixPath(path).name
    return bool(_NAME.fullmatch(name)) and not _TEMPLATE.search(name)


def looks_secret(file: Path) -> bool:
    """Judge a regular file by its name, and by whether its start holds a private key or a well-known token."""
    if has_secret_name(file.name):
        return True
    with file.open("rb") as stream:
        return bool(_CREDENTIAL.search(stream.read(_MOST_READ)))
