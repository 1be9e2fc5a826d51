"""Everything that the score weighs about each file in a plan, as named numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from math import log

from .cues import Role
from .habits import Habits
from .index import FileIndex
from .layout import Form, lay_out
from .namings import Naming, find_namings
from .resolve import Standing

_TEST = re.compile(r"(?i:(?:^|[/_.-])(?:tests?|specs?)[/_.-])|[a-z](?:Test|Spec)s?\.")
_DOCUMENT = re.compile(r"\.(?:md|mdx|rst|txt|adoc)$")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_POINTED = frozenset({"listed_among_files", "labelled_as_file", "in_heading", "in_diff_header"})
_PASSIVE = (Role.RUN, Role.CITE, Role.RULED_OUT)
_SHORT_PLAN = 1500


@dataclass(frozen=True, slots=True)
class Evidence:
    path: str
    exists: bool
    namings: tuple[Naming, ...]
    of_namings: tuple[dict[str, float], ...]
    of_file: dict[str, float]

    @property
    def only_mentioned(self) -> bool:
        """Every naming plainly runs, cites or rules out the file."""
        return all(naming.role in _PASSIVE for naming in self.namings)


def gather(text: str, index: FileIndex, habits: Habits) -> list[Evidence]:
    lines = lay_out(text)
    named = find_namings(text, lines, index)
    title = next((line.text[:200] for line in lines if line.form is Form.HEADING), "")
    title_words = {word.lower() for word in _WORD.findall(title)}
    pointed = {path for path, namings in named.items() if any(map(_points, namings))}
    edited = pointed | {path for path, namings in named.items() if any(n.role is Role.EDIT for n in namings)}
    pull: dict[str, float] = {}
    for path in edited:
        for other, share in habits.companions(path).items():
            pull[other] = max(pull.get(other, 0.0), share)
    folders = Counter(path.rpartition("/")[0] for path in edited)
    most = max(map(len, named.values()), default=1)
    has_file_list = any("listed_among_files" in n.cues for namings in named.values() for n in namings)
    # A short plan has no room for background, so a file that it names without comment is there to be edited.
    size = len(text) - sum(len(line.text) for line in lines if line.form is Form.HEADER)
    brevity = max(1 - size / _SHORT_PLAN, 0.0)

    gathered: list[Evidence] = []
    for path, namings in named.items():
        folder, _, name = path.rpartition("/")
        exists = namings[0].match.standing is Standing.EXISTS or path in index.files
        name_words = {word.lower() for word in _WORD.findall(name.partition(".")[0])}
        roles = Counter(naming.role for naming in namings)
        test = bool(_TEST.search(path))
        of_file = {
            "bias": 1.0,
            "times_named": log(len(namings)),
            "share_of_most_named": len(namings) / most,
            "files_in_plan": log(len(named)),
            "is_new": float(not exists),
            "is_new_test": float(test and not exists),
            "is_test": float(test),
            "is_document": float(bool(_DOCUMENT.search(name))),
            "name_in_title": len(name_words & title_words) / max(len(name_words), 1),
            "ruled_out_somewhere": float(roles[Role.RULED_OUT] > 0),
            "share_cited": roles[Role.CITE] / len(namings),
            "share_run": roles[Role.RUN] / len(namings),
            "never_in_full": float(all(naming.match.partial for naming in namings)),
            "others_pointed_at": float(bool(pointed) and path not in pointed),
            "left_off_file_list": float(has_file_list and path not in pointed),
            "beside_an_edited_file": float(folders[folder] > (path in edited)),
            "changed_often": log(1 + habits.touches(path)),
            "changed_lately": log(1 + habits.touches(path, within=20)),
            "changes_with_an_edited_file": pull.get(path, 0.0),
        }
        of_namings = tuple(_of_naming(naming, brevity) for naming in namings)
        gathered.append(Evidence(path, exists, tuple(namings), of_namings, of_file))
    return gathered


def _points(naming: Naming) -> bool:
    return naming.role not in _PASSIVE and not _POINTED.isdisjoint(naming.cues)


def _of_naming(naming: Naming, brevity: float) -> dict[str, float]:
    features = dict.fromkeys(naming.cues, 1.0)
    if naming.match.globbed:
        features["by_glob"] = log(1 + naming.match.globbed)
    if naming.match.partial:
        features["by_short_name"] = 1.0
    if brevity and naming.role not in _PASSIVE and "in_header" not in features:
        aside = {"statement_follows", "under_context", "in_code"}.intersection(features)
        if naming.role is Role.EDIT or not aside or "names_code_block" in features or "in_tree" in features:
            features["in_short_plan"] = brevity
    return features
