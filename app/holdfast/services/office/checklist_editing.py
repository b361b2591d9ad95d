"""Changes to a checklist that are not published yet. They stay in the vault, and need no link."""

from typing import Final

from holdfast.checklists.authoring.outline import Position, map_questions, outline_of
from holdfast.checklists.authoring.question_matching import differs_only_in_names
from holdfast.checklists.authoring.workbook import is_plain, with_section_names
from holdfast.checklists.loading import load_checklist
from holdfast.checklists.model import CONTAINERS, Checklist, Question
from holdfast.checklists.name_generation import name_from, slug, unused_name
from holdfast.checklists.starter_checklists import STARTER_TITLES, starter_checklist
from holdfast.domain.base_types import FrozenModel, Id
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.i18n import _
from holdfast.services.directory import directory_of
from holdfast.services.laptop import Laptop
from holdfast.vault.vault import UnitOfWork

#: How the name of a question or section begins until it has a wording to be named from.
_UNNAMED: Final = "_unnamed"


class UnpublishedChecklist(FrozenModel):
    """One person's unpublished version of a checklist. There is at most one for each form id."""

    checklist: Checklist
    #: The key of the version that it began from; None for a new checklist.
    base: Id | None = None

    @property
    def title(self) -> str:
        return self.checklist.title

    @property
    def files(self) -> tuple[str, ...]:
        """It names no file in the vault's store."""
        return ()

    def keep(self, laptop: Laptop) -> None:
        """Put it on disk. One that is back to what it began from is forgotten."""
        with laptop.write() as work:
            if self.base and laptop.checklist(work, self.base) == self.checklist:
                work.checklist_edits.remove(self.checklist.form_id)
            else:
                work.checklist_edits.put(self.checklist.form_id, self.to_json())


def unpublished_edits(laptop: Laptop) -> list[UnpublishedChecklist]:
    with laptop.read() as work:
        return _edits(work)


def begin_checklist(laptop: Laptop, title: str) -> UnpublishedChecklist:
    with laptop.read() as work:
        taken = {each.form_id.casefold() for each in work.directory.checklists().values()}
        taken |= {each.checklist.form_id for each in _edits(work)}
    form_id = unused_name(slug(title, "-") or "checklist", taken)
    edit = UnpublishedChecklist(
        checklist=Checklist.from_input(form_id=form_id, version="1", title=title)
    )
    edit.keep(laptop)
    return edit


def open_edit(
    laptop: Laptop, form_id: str, version_key: str | None
) -> tuple[UnpublishedChecklist, Checklist | None]:
    """The edit under way, or else a fresh one of this version; and what it began from."""
    with laptop.read() as work:
        if stored := work.checklist_edits.get(form_id):
            edit = UnpublishedChecklist.model_validate_json(stored)
        elif version_key:
            edit = UnpublishedChecklist(
                checklist=laptop.checklist(work, version_key), base=version_key
            )
        else:
            raise Refused("not-found", _("These changes have been published or discarded."))
        # An edit can arrive in an export of unsent work, ahead of the version that it began from.
        is_here = edit.base in work.directory.checklists()
        base = laptop.checklist(work, edit.base) if edit.base and is_here else None
        return edit if base else edit.replace(base=None), base


def discard_edit(laptop: Laptop, form_id: str) -> None:
    with laptop.write() as work:
        work.checklist_edits.remove(form_id)


def placeholder_name(checklist: Checklist) -> str:
    return unused_name(_UNNAMED, {each.name for each in checklist.walk()})


def finish_edit(laptop: Laptop, edit: UnpublishedChecklist) -> Checklist:
    """The edit as a version to try out or publish. A problem's field is the position at fault."""
    checklist = edit.checklist
    _require_complete(checklist)
    taken = {each.name for each in checklist.walk()}

    def named(_position: Position, question: Question) -> Question:
        if not question.name.startswith(_UNNAMED):
            return question
        wording = checklist.words(question.label)
        stem = name_from(f"section {wording}" if question.kind in CONTAINERS else wording)
        taken.add(name := unused_name(stem, taken))
        return question.replace(name=name)

    checklist = map_questions(checklist, named)
    if is_plain(checklist):
        checklist = with_section_names(checklist)
    with laptop.read() as work:
        published = work.directory.checklists().values()
    versions = [each.version for each in published if each.form_id == checklist.form_id]
    return load_checklist(checklist.replace(version=_next_version(versions)).to_json())


def starter_version(laptop: Laptop, form_id: str) -> Checklist:
    """A starter under the office's next version number, or under its own if it is in use."""
    if form_id not in STARTER_TITLES:
        message = _("There is no starter “{name}”. The starters are {names}.")
        raise Refused("not-found", message.format(name=form_id, names=", ".join(STARTER_TITLES)))
    starter = starter_checklist(form_id)
    with laptop.read() as work:
        directory = directory_of(work)
        own = [each for each in directory.checklists.values() if each.form_id == form_id]
        for each in (each for each in directory.current_checklists() if each in own):
            numbered = starter.replace(version=each.version)
            if differs_only_in_names(numbered, laptop.checklist(work, each.id)):
                return numbered
    return starter.replace(version=_next_version([each.version for each in own]))


def _require_complete(checklist: Checklist) -> None:
    def refuse(position: Position, message: str) -> Refused:
        return Refused.invalid([ValidationProblem(".".join(map(str, position)), message)])

    if not checklist.title:
        raise refuse((), _("Give the checklist a title."))
    for position, question, _around in outline_of(checklist):
        is_section = question.kind in CONTAINERS
        needs_words = question.standard or question.name.startswith(_UNNAMED)
        if needs_words and not checklist.words(question.label):
            message = _("This question has no wording. Write it, or delete the question.")
            raise refuse(position, _("Give this section a title.") if is_section else message)
        if is_section and not question.children:
            raise refuse(position, _("This section is empty. Add a question to it, or delete it."))
    if not checklist.question_count:
        raise refuse((), _("Add a question first."))


def _next_version(versions: list[str]) -> str:
    last = versions[-1] if versions else "0"
    # Eight figures may be the start of a hash, which is what a workbook with no version gets.
    number = int(last) + 1 if last.isdecimal() and len(last) != 8 else len(versions) + 1
    while str(number) in versions:
        number += 1
    return str(number)


def _edits(work: UnitOfWork) -> list[UnpublishedChecklist]:
    stored = map(work.checklist_edits.get, work.checklist_edits.titles())
    return [UnpublishedChecklist.model_validate_json(each) for each in stored if each]
