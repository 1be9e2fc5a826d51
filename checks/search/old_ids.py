"""Finds the ids of other trackers that a commit carries, such as `BACK-123`, `bd-a1b2` and `fixes #45`."""

import re

OLD_IDS = "old ids"  # The kind of the index's notes that list them, by commit.

_ID = r"(?:[a-z]\w*+(?:-\w++)++(?:\.\d++)*+|(?<![\w/&])#\d++|https?://\S+?/issues/\d++|task \d++(?:\.\d++)*+|t\d{3}\b)"
_IDS = rf"{_ID}(?:(?:,? and |[ ,/&+]++){_ID})*+"
_ONE_ID = re.compile(rf"(?<![\w-]){_ID}", re.I)
_ONLY_CITED = re.compile(
    r"\b(?:see|refs?|after|before|relate[sd](?: to)?|follow[- ]?up(?: to| of| for)?|unblocks?|part of|towards?"
    rf"|prepare for|todo(?: for)?):? {_IDS}",
    re.I,
)
# A body also tells of other work, so an id counts there only where the commit claims it.
_CLAIMED = re.compile(
    r"(?:\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|implement(?:s|ed)?|complete[sd]?):?(?: issue)? "
    rf"|^(?:task|issue|bead|ticket)s?: *)({_IDS})|^[(\[]?({_IDS})[)\]]?$",
    re.I | re.M,
)


def old_ids_in(subject: str, body: str) -> tuple[str, ...]:
    """Return all that has the form of such an id. Most of it, such as `read-only`, will match no task."""
    claims = [_ONLY_CITED.sub("", subject), *map("".join, _CLAIMED.findall(body))]
    return tuple(dict.fromkeys(map(comparable, _ONE_ID.findall("\n".join(claims)))))


def comparable(old_id: str) -> str:
    """Letter case and zero padding do not count, and an issue's address stands for its number."""
    return re.sub(r"(?<=[-#. ])0+(?=\d+\b)", "", re.sub(r"^https?://.*/", "#", old_id.lower()))
