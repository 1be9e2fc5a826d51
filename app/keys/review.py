"""The keys of the review loop."""

from ...widgets.keys import key
from .declare import KeyAction, KeyGroup, Needs, ScreenKeys

REVIEW = ScreenKeys(
    "Review",
    (
        key("c", "comment", "comment", "Comment on the line or the file, or change that comment"),
        key("C", "comment_on_all", "comment on all", "Comment on the whole change"),
        key("d,delete", "drop_comment", "drop comment", "Drop the comment on the line or the file"),
        key("s", "send_comments", "send", "Send the comments to the agent, in one message"),
        key("f", "send_failure", "send failure", "Send the failing tests or the merge conflict to the agent"),
        key("m", "land_reviewed", "land", "Land exactly the work that is shown"),
        key("T", "run_tests", "test", "Run the tests on the work merged with its base"),
        key("o", "test_output", "output", "Read what the tests printed"),
        key("n", "next_change", "next change", "Go to the next change, also into the next file"),
        key("N", "previous_change", "previous change", "Go to the change before"),
        key("right_square_bracket", "next_file", "next file", "Go to the next file"),
        key("left_square_bracket", "previous_file", "previous file", "Go to the file before"),
        key("left,h", "to_files", "files", "Go to the list of files"),
        key("right,l", "to_diff", "diff", "Go to the diff"),
        key("r,V", "reload_review", "reload", "Show the work as it is now"),
    ),
    also=(KeyGroup.AGENT,),
)

KEYS = (
    KeyAction(
        "V",
        "review",
        "review",
        "Review its work: comment, send it back or land it",
        KeyGroup.AGENT,
        Needs.TASK,
        "review.show",
    ),
    KeyAction(
        "D", "done", "say done", "Say that its work is done, and test it", KeyGroup.AGENT, Needs.TASK, "review.done"
    ),
    REVIEW,
)
