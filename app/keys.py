"""Every key and command of the board, in one table. The key bar, help, the palette and the manual all come from it.

A row gives an id, its keys, a name and what it does. A row with no keys is in the palette until the user maps one.
Its last text names a function in app/actions/ or a screen in app/screens/, which is imported after the first frame.
A row without one is handled by its screen, in the method `action_ID`.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Takes(Enum):
    """What an action is given after the controller. Where that is missing, the user is told why nothing happens."""

    NOTHING = auto()
    TASK = auto()  # The selected task, which has an id.
    TASK_OR_DRAFT = auto()
    MARKED = auto()  # A list of the marked tasks and drafts; with no marks, of the selected one.
    KEY = auto()  # The selected card's key, or "". It may be that of a landed task, or of a file that cannot be read.
    FILE = auto()  # The path of the selected card's file, even if it cannot be read.


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    keys: str
    name: str  # For the key bar and the palette.
    does: str
    runs: str = ""
    takes: Takes | None = None  # Only where that differs from the rest of its section.
    after_text: bool = False  # It waits its turn behind the letters that are on their way to a text box.


@dataclass(frozen=True, slots=True)
class Section:
    """A section is a heading in help. A screen names one as its `KEYS`."""

    title: str
    keys: tuple[Key, ...]
    takes: Takes = Takes.NOTHING
    also: tuple["Section", ...] = ()  # Their rows work on the screen too, except on a key that it uses itself.


_ANY = Takes.TASK_OR_DRAFT

# fmt: off
TASK = Section("The selected task", takes=Takes.TASK, keys=(
    Key("next_step", "space", "next step", "Take the step that the bar names", "steps.next_step", Takes.KEY),
    Key("send", "t", "tell", "Send its agent a message", "agents.send"),
    Key("jump", "g", "go to agent", "Jump to its agent's pane", "agents.jump"),
    Key("review", "d", "review", "Review its changes, or see why it looks done", "reading.show_changes"),
    Key("abort", "x", "abort", "Stop its agent, and make it Ready again", "landing.abort_task"),
    Key("edit", "e", "edit", "Edit its file in $EDITOR", "tasks.edit", Takes.FILE),
    Key("pick_with", "", "pick with…", "Pick it with an agent and a model that you choose", "agents.pick_with"),
    Key("approve", "", "approve", "Read its plan, and approve it or ask for changes", "agents.review_plan"),
    Key("answer", "", "answer", "Answer its agent's question, which resumes the agent", "agents.answer"),
    Key("restart", "", "restart", "Start its agent again, resuming its conversation", "agents.restart_agent"),
    Key("done", "", "say done", "Say that its work is done, and test it", "landing.done"),
    Key("land", "", "land", "Test it, merge it and archive it", "landing.land_task"),
    Key("assess", "", "conflicts", "Assess its conflicts, and see who edits what", "conflicts.ConflictsScreen"),
    Key("opt", "", "watch its files", "Have a pick ask when its files change, or stop that", "premise.opt"),
    Key("title", "", "title", "Change its title", "field_edits.change_title", _ANY),
    Key("dependencies", "", "waits on", "Change what it waits on", "field_edits.change_dependencies", _ANY),
    Key("tree", "", "dependencies", "Draw its dependencies as a tree", "reading.show_tree"),
    Key("finalize", "", "finalize", "Give a draft its id", "tasks.finalize_draft", _ANY),
    Key("lock", "", "lock", "Lock it without picking it, so that nobody else does", "project.lock"),
    Key("unlock", "", "unlock", "Release its lock", "project.unlock"),
))
MARKED = Section("The marked tasks, or else the selected one", takes=Takes.MARKED, keys=(
    Key("pick", "p", "pick", "Check it, claim it, and start an agent", "agents.pick_tasks"),
    Key("enqueue", "plus", "queue", "Add it to the queue", "agents.enqueue"),
    Key("enqueue_after", "", "queue for later", "Queue it for after a task in flight", "queue.enqueue_after"),
    Key("close_done", "c", "close as done", "Archive it with the commit by which it looks done", "tasks.close_done"),
    Key("status", "", "status", "Change its status", "field_edits.choose_status"),
    Key("priority", "", "priority", "Change its priority", "field_edits.choose_priority"),
    Key("effort", "", "effort", "Change its effort", "field_edits.choose_effort"),
    Key("labels", "", "labels", "Change its labels", "field_edits.change_labels"),
    Key("archive", "", "archive", "Archive it, merging nothing", "tasks.archive_tasks"),
))
PROJECT = Section("The project", keys=(
    Key("waiting", "w", "next that needs you", "Go to the next card that needs you", "steps.next_waiting"),
    Key("new", "n", "new", "Make a task", "form.TaskForm"),
    Key("undo", "u", "undo", "Undo your last edit", "field_edits.undo"),
    Key("flight", "i", "agents", "Watch the agents in flight", "flight.FlightScreen"),
    Key("queue", "Q", "show the queue", "Show the queue, and start or stop it", "queue.QueueScreen"),
    Key("start_queue", "", "start the queue", "Start the queue, or change how it runs", "queue.start"),
    Key("triage", "T", "stale tasks", "Go through the stale tasks", "triage.TriageScreen"),
    Key("report", "", "report", "Read what has landed since you last looked, and revert it", "report.ReportScreen"),
    Key("suggest", "", "what next", "Suggest tasks to start that have no known conflict", "reading.suggestions"),
    Key("browse", "", "browse code", "Browse the code, and make a task from some lines", "browser.BrowserScreen"),
    Key("finished", "", "finished work", "Search finished work, and bring a task back", "finished.FinishedScreen"),
    Key("conclusions", "", "conclusions", "Show the standing conclusions", "reading.all_conclusions"),
    Key("record_conclusion", "", "conclude", "Keep a decision for later tasks", "project.record_conclusion", Takes.KEY),
    Key("import", "", "import", "Import tasks from another tool", "importing.choose_source"),
    Key("sync", "", "sync", "Exchange task data with origin", "project.synchronize"),
    Key("refresh", "", "refresh", "Read everything again, and finish anything interrupted", "project.refresh"),
    Key("clear_saved", "", "clear saved work", "See how much saved work is kept, and delete it", "landing.clear_work"),
    Key("restore", "", "restore work", "Restore work that was saved from a removed worktree", "landing.restore_work"),
    Key("release_old", "", "old claims", "Release the claims that are over 14 days old", "landing.release_old"),
    Key("locks", "", "locks", "List the locks, and who holds them", "project.show_locks"),
    Key("messages", "", "messages", "Show the messages so far", "reading.show_messages"),
    Key("doctor", "", "doctor", "Report on git, tmux, agents, settings and problem files", "project.show_doctor"),
    Key("init", "", "init", "Set the project up, and import the backlog that it has", "first_run.FirstRunScreen"),
    Key("try_notify", "", "try notifying", "Confirm notify_command and run it once", "project.try_notifying"),
    Key("theme", "", "theme", "Switch between the dark and the light theme", "project.switch_theme"),
))
ACTIONS = TASK, MARKED, PROJECT

BOARD = Section("The board", also=ACTIONS, keys=(
    Key("details", "enter", "details", "Show its text, plan and relatives", "reading.show_details", Takes.KEY),
    Key("filter", "slash", "filter", "Filter the cards"),
    Key("panels", "tab", "panel", "Go to the panel beside the lanes, and back"),
    Key("mark", "z", "mark", "Mark the card, or unmark it"),
    Key("fold", "f", "fold", "Fold or unfold a parent's children"),
    Key("view", "v", "columns", "Switch between the lanes and the project's own columns"),
    Key("move_left", "shift+left,H", "move left", "Move the card to the status or column before"),
    Key("move_right", "shift+right,L", "move right", "Move the card to the status or column after"),
    Key("move_up", "shift+up,K", "move up", "Raise the card's priority; in a column, move it up"),
    Key("move_down", "shift+down,J", "move down", "Lower the card's priority; in a column, move it down"),
    Key("clear", "escape", "back", "Leave the panel, or clear the filter, or else the marks", after_text=True),
    Key("quit", "q", "quit", "Quit, leaving agents running"),
    Key("clear_marks", "", "mark all", "Mark every card in the lane; with marks, clear them"),
))
FLIGHT = Section("The agents", also=ACTIONS, keys=())
READER = Section("A page to read", also=(TASK, MARKED), keys=())
CONFLICTS = Section("Conflicts", also=(TASK, MARKED), keys=(
    Key("find_editors", "slash", "who edits a file", "Show which tasks in flight edit one file or folder"),
))
REVIEW = Section("Review", also=(TASK,), keys=(
    Key("review_step", "space", "next step", "Send the failure or the comments if there are any, and otherwise land"),
    Key("whole_diff", "a", "whole diff", "Show all the work, or again only what changed since the last round"),
    Key("land_reviewed", "m", "land", "Land exactly the work that is shown"),
    Key("comment", "c", "comment", "Comment on the line or the file, or change that comment"),
    Key("comment_on_all", "C", "comment on all", "Comment on the whole change"),
    Key("drop_comment", "d,delete", "drop comment", "Drop the comment on the line or the file"),
    Key("send_comments", "s", "send", "Send the comments to the agent, in one message"),
    Key("send_failure", "f", "send failure", "Send the failing tests or the merge conflict to the agent"),
    Key("run_tests", "T", "test", "Run the tests on the work merged with its base"),
    Key("test_output", "o", "output", "Read what the tests printed"),
    Key("next_change", "n", "next change", "Go to the next change, also into the next file"),
    Key("previous_change", "N", "previous change", "Go to the change before"),
    Key("next_file", "right_square_bracket", "next file", "Go to the next file"),
    Key("previous_file", "left_square_bracket", "previous file", "Go to the file before"),
    Key("to_files", "left,h", "files", "Go to the list of files"),
    Key("to_diff", "right,l", "diff", "Go to the diff"),
    Key("reload_review", "r", "reload", "Show the work as it is now"),
))
TRIAGE = Section("Stale tasks", also=(TASK, MARKED, PROJECT), keys=(
    Key("keep_valid", "y", "still valid", "Keep it, and count changes from the commit shown"),
    Key("postpone_stale", "p", "postpone", "Postpone it"),
    Key("close_obsolete", "x", "close", "Close it as obsolete, with the reason"),
    Key("mark_stale", "z,space", "mark", "Mark the task, or unmark it; a decision applies to all marked"),
    Key("mark_alike", "Z", "mark alike", "Mark every task that the same commit made stale; with marks, clear them"),
    Key("audit_stale", "a", "audit", "Have an agent read it against the code, changing nothing"),
    Key("review_rewrite", "w", "rewrite", "Preview a rewrite that follows what moved, or that an audit proposed"),
    Key("show_sound", "v", "show all", "Show every waiting task, or only the stale ones again"),
))
QUEUE = Section("The queue", also=ACTIONS, keys=(
    Key("run_queue", "s", "start", "Start the queue, or change how it runs"),
    Key("stop_queue", "S", "stop", "Stop the queue; its agents go on"),
    Key("pause_queue", "P", "pause", "Pause the queue, or let it go on"),
    Key("try_now", "t", "try now", "Go on after a halt, and try what waits for a limit or a failing base"),
    Key("unqueue", "minus,delete", "remove", "Take the task off the queue"),
    Key("queue_report", "r", "report", "Read what has landed since you last looked", "report.ReportScreen"),
    Key("queue_log", "o", "log", "Read the queue's log"),
))
FIRST_RUN = Section("Setting up", keys=(
    Key("tick_offer", "space", "tick", "Tick or untick the row"),
    Key("change_tests", "e", "test command", "Type another test command"),
))
REPORT = Section("The report", also=(TASK, PROJECT), keys=(
    Key("revert", "r", "revert", "Take the task's work back out, if the tests pass without it, and reopen the task"),
    Key("report_earlier", "b", "further back", "Go back to a day ago, and then by a week at a time"),
))
FINISHED = Section("Finished work", keys=(
    Key("search_finished", "slash", "search", "Search titles, labels and descriptions"),
    Key("bring_back", "b", "bring back", "Make the task Ready again, with its plan"),
))
BROWSER = Section("The code browser", keys=(
    Key("task_from_lines", "enter,n", "make a task", "Make a task that cites the selected lines"),
    Key("find_file", "slash", "find file", "Look for another file"),
    Key("mark_lines", "space,v", "select lines", "Start or drop a selection of lines"),
    Key("extend_down", "shift+down", "extend down", "Extend the selection down"),
    Key("extend_up", "shift+up", "extend up", "Extend the selection up"),
))

# The widget with the focus handles these, if it can.
MOVING = Section("Moving", keys=(
    Key("go_up", "up,k", "up", "Go up"),
    Key("go_down", "down,j", "down", "Go down"),
    Key("go_left", "left,h", "left", "Go left"),
    Key("go_right", "right,l", "right", "Go right"),
    Key("go_page_up", "pageup,ctrl+u", "page up", "Go up a page"),
    Key("go_page_down", "pagedown,ctrl+d", "scroll", "Go down a page"),
    Key("go_first", "home", "first", "Go to the top"),
    Key("go_last", "end", "last", "Go to the end"),
    Key("open", "enter", "open", "Open the row under the cursor"),
))
PAGES = Section("On every page", keys=(
    Key("command_palette", "ctrl+p,colon", "more", "Find any command by name"),
    Key("help", "question_mark,f1", "help", "Show the keys", "reading.show_help"),
    Key("next_part", "tab", "switch", "Go to the next part of the screen"),
    Key("back", "escape,q", "back", "Go back"),
    Key("leave", "ctrl+q,ctrl+c", "quit", "Quit from any screen", after_text=True),
))
DIALOGS = Section("Dialogs", keys=(
    Key("cancel", "escape", "cancel", "Close the dialog, changing nothing", after_text=True),
    Key("tick", "space", "tick", "Tick or untick the file"),
    Key("save", "ctrl+s", "create", "Create the task", after_text=True),
    Key("save_draft", "ctrl+r", "save as a draft", "Keep it as a draft, with no id yet", after_text=True),
    Key("finish_text", "enter,ctrl+s", "done", "Finish the message", after_text=True),
    Key("new_line", "ctrl+j,shift+enter", "new line", "Start a new line in the message", after_text=True),
))
# fmt: on

SECTIONS = (
    BOARD, TASK, MARKED, PROJECT, REVIEW, TRIAGE, QUEUE,
    CONFLICTS, REPORT, FINISHED, BROWSER, FIRST_RUN, MOVING, PAGES, DIALOGS,
)  # fmt: skip
BY_ID = {key.id: key for section in SECTIONS for key in section.keys}
TAKES = {key.id: key.takes or section.takes for section in SECTIONS for key in section.keys if key.runs}
# A user's key map may name these too. Each was joined with the row that it points to.
OTHER_IDS = {"diff": "review", "who": "assess", "read_on": "go_page_down", "read_back": "go_page_up"}
