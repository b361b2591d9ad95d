"""A form that stays open while commands and syncs go on, driven as the window drives it."""

from dataclasses import replace

from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.content import InspectionContent, Verdict
from holdfast.services.inspecting import drafting, form_session, submitting
from tests.system.simulation.content_checks import (
    ShownContent,
    marks_in,
    plain,
    without_needless_reason,
)
from tests.system.simulation.form_edits import FormEdits
from tests.system.simulation.oracle import rows


def use_the_form(person, inspection):
    """A crash closes the form. Until then it is theirs to come back to, however stale."""
    window, person.open_form = person.open_form, None
    if not (window and window.laptop is person.laptop and person.chance.random() < 0.8):
        window = OpenForm(person, inspection)
    if window.work():
        person.open_form = window


class OpenForm:
    def __init__(self, person, inspection):
        self.person, self.world, self.chance = person, person.world, person.chance
        self.laptop, self.inspection = person.laptop, inspection
        self.session = form_session.open_writing(self.laptop, inspection)
        if self.session.sheet.read_only:
            raise self.session.sheet.read_only
        self.form = FillableChecklistForm(self.session.sheet.checklist, self.session.sheet.content)

    def work(self):
        """Returns whether the form is still open."""
        self.world.note(f"  in the form of {self.inspection}")
        if self.chance.random() < 0.2 and not self._show(
            form_session.look_again(self.laptop, self.session)
        ):
            return False
        self._perhaps_a_command(0.5)
        if not self._type():
            return False
        roll = self.chance.random()
        if roll < 0.4:
            self._sign_and_submit()
        elif roll < 0.55:
            self._save_a_revision()
        return roll >= 0.55

    def _perhaps_a_command(self, likelihood):
        if self.chance.random() < likelihood:
            self.world.note("  meanwhile, a command")
            self.world.counts["form", "command beside an open form"] += 1
            self.person.edit(self.inspection)
            self.world.note("  back in the form")

    def _type(self):
        edits, word, form = (
            FormEdits(self.person),
            self.world.contents.word_by(self.person),
            self.form,
        )
        form.update(
            notes=f"{form.content.notes} {word}".strip(),
            verdict=form.content.verdict or Verdict.CONDITIONAL,
        )
        typed = edits.make(form)
        if edits.overwrites:
            self.world.contents.give_up(self._unseen_single_values())
        latest = self._autosave(edits)
        if latest is None:
            if self.chance.random() < 0.5:
                return False
            self.world.note("  brings the discarded draft back")
            form_session.restore_writing(self.laptop, self.session, typed)
        self.world.oracle.owed[word] = self.person.name
        edits.are_saved()
        return self._show(latest)

    def _autosave(self, edits):
        try:
            return form_session.keep_writing(self.laptop, self.session, self.form.content, {}, "")
        finally:
            # Even after a crash: one side's answer may now hide what the other wrote.
            if stored := self._stored():
                edits.give_up_for(InspectionContent.model_validate_json(stored))

    def _stored(self):
        found = rows(
            self.laptop, "SELECT content FROM drafts WHERE inspection = ?", self.inspection
        )
        return found[0][0] if found else None

    def _unseen_single_values(self):
        """Of two citations for one finding, or files for one question, the form's is the later."""
        latest = plain(drafting.open_sheet(self.laptop, self.inspection).content)
        citations = [each.get("citation") for each in latest.get("findings", ())]
        files = [each for each in latest.get("photos", ()) if each.get("question")]
        return marks_in([citations, files]) - marks_in(plain(self.session.sheet.content))

    def _show(self, latest):
        shown = self.form.checklist, self.form.content
        if latest and (latest.sheet.checklist, latest.sheet.content) != shown:
            self.form = FillableChecklistForm(latest.sheet.checklist, latest.sheet.content)
        self.session = latest
        return latest is not None

    def _signer(self):
        """For what the form lists on its screen."""
        form, content = self.form, plain(self.form.content)
        content["answers"] = {k: v for k, v in form.content.answers.items() if form.is_shown(k)}
        content["findings"] = [plain(each) for each in form.findings()]
        content["photos"] = [
            plain(p) for p in form.content.photos if not p.question or form.is_shown(p.question)
        ]
        shown = ShownContent.of(without_needless_reason(content))
        return self.world.contents.signer(self.person, shown)

    def _sign_and_submit(self):
        self.world.note("  signs and submits")
        sheet = replace(self.session.sheet, content=self.form.content)
        signed = submitting.with_signature(sheet, self._signer())
        self._perhaps_a_command(0.15)
        if form_session.keep_writing(self.laptop, self.session, signed, {}, ""):
            self._perhaps_a_command(0.15)
            submitting.submit_inspection(self.laptop, self.inspection, None)

    def _save_a_revision(self):
        self.world.note("  saves a revision")
        signer = self._signer()
        self._perhaps_a_command(0.3)
        form_session.save_as_shown(self.laptop, self.inspection, self.form.content, signer)
