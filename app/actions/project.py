"""Actions on the project as a whole."""

from ...store.files import write_state
from ...store.formats.conclusions import Conclusion
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line
from ...store.text import comma_list
from ...styles.themes import DARK, LIGHT
from ...workflow import conclude
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.project.doctor import Health, examine
from ...workflow.project.setup import offer_and_init
from ...workflow.project.sync import sync
from ...workflow.recovery import interrupted, recover
from ..controller import BoardController
from ..screens.dialogs import FieldsDialog
from ..screens.reader import open_reader

_HEALTH_TONES = {Health.PROBLEM: Tone.BAD, Health.NOTE: Tone.WARN, Health.OK: Tone.GOOD}


def synchronize(controller: BoardController) -> None:
    controller.jobs.run("Syncing", lambda asker: sync(controller.context, asker))


def refresh(controller: BoardController) -> None:
    controller.monitor.refresh()
    controller.app.say("Reading everything again.")
    offer_recovery(controller)


def offer_recovery(controller: BoardController) -> None:
    def work(asker: Asker) -> str:
        return "\n".join(str(recover(controller.context, asker, run)) for run in interrupted(controller.context))

    controller.jobs.run("Recovering", work, quietly=True)


def switch_theme(controller: BoardController) -> None:
    app = controller.app
    name = app.theme = LIGHT.name if app.theme == DARK.name else DARK.name
    app.follow_state()
    controller.jobs.in_order(lambda _: write_state(app.choices_file, {"theme": name}))


def show_doctor(controller: BoardController) -> None:
    def gather(_: Snapshot) -> list[Line]:
        worst_first = sorted(examine(controller.context), key=lambda each: list(_HEALTH_TONES).index(each.health))
        return [
            line((f"{each.health:<8} {each.area:<9}  ", _HEALTH_TONES[each.health]), each.text) for each in worst_first
        ]

    open_reader(controller, "Doctor: what aitboard depends on", gather)


def set_up(controller: BoardController) -> None:
    def work(asker: Asker) -> str:
        project, choices = controller.context.project, [Choice(YES, "Set it up")]
        if remote := project.git.remote():
            choices.append(Choice("team", "Set it up for a team", f"also publish the lock and id branches on {remote}"))
        lines = [line("This adds the settings and profiles that are missing. Nothing that is there is changed.")]
        answer = asker.ask(Question(Topic.MENU, f"Setting {project.name} up", lines, [*choices, Choice(NO, "Not now")]))
        if answer == NO:
            return ""
        steps = offer_and_init(project, asker, shared=answer != YES)
        return "\n".join(map(str, steps)) or "Everything was already set up."

    controller.jobs.run("Setting up", work)


def record_conclusion(controller: BoardController) -> None:
    def save(values: list[str]) -> None:
        subject, decision, rationale, files, valid_for = values
        wanted = Conclusion(
            subject=subject,
            decision=decision,
            head="",
            recorded_at=0,
            rationale=rationale,
            files=tuple(comma_list(files)),
            valid_for=valid_for.strip(),
        )
        controller.jobs.run("Recording the conclusion", lambda a: conclude.record(controller.context, a, wanted), saved)

    def saved(record: Conclusion) -> None:
        controller.app.say(f"Recorded {record.path}.")
        dialog.finish(record.path)

    fields = {
        "Subject": "the question, such as: where are sessions stored?",
        "Decision": "the answer",
        "Reason": "",
        "Rests on": "committed files, such as lib/auth.py, Makefile",
        "Valid for": "such as 30d; if empty, until those files change",
    }
    dialog = FieldsDialog("Record a conclusion", fields, save)
    controller.open(dialog)
