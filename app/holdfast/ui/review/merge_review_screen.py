"""The three-way review: of one's own work, or of a conflict that the office holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from holdfast.domain.drafts import SignatureInput
from holdfast.domain.errors import Refused, suppress_refusal
from holdfast.domain.merge import MergeSide
from holdfast.i18n import _, ngettext
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.delivery.three_way_review import MergeReview, MergeReviewSource
from holdfast.services.devices import own_work_export
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.services.supervising import inspection_decisions
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.prompts import ask_to_export
from holdfast.ui.frame.save_retry import keep_trying, unsaved_on
from holdfast.ui.review.merge_field_list import MergeFieldList
from holdfast.ui.review.timeline import unseen_changes
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.icon_label import IconLabel
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.page import Page
from holdfast.ui.widgets.pill import StatusPill
from holdfast.ui.widgets.responsive import ResponsivePair
from holdfast.ui.widgets.signature_pad import SignaturePad

#: The codes with which there is no review to show.
OVER: Final = ("no-review", "already-settled", "not-fetched", "not-found")


class MergeReviewScreen(Page):
    def __init__(
        self, context: ScreenContext, inspection_id: str, conflict: str | None = None
    ) -> None:
        super().__init__(_("Review what changed"), scroll=True, back=context.go.back)
        self._context, self._inspection, self._conflict = context, inspection_id, conflict
        self.review: MergeReview | None = None
        self._asked = 0
        self._unstored: UnsavedMergeChoices | None = None
        self._key = f"review of {conflict or inspection_id}"
        self.progress = StatusPill("")
        self.header.addWidget(self.progress)
        self._news = Banner(tone=StatusTone.WARNING)
        self._unplaced = Banner(tone=StatusTone.WARNING)
        self._story = column(gap=6)
        self.fields = MergeFieldList(context)
        self.fields.picked.connect(self._pick)
        read = button(_("Open the inspection"), partial(context.go.record, inspection_id))
        self._nothing = EmptyState("compare-horizontal", "", action=read)
        self.add(self._story, self.fields, self._nothing, None)
        self._nothing.hide()

        self._keep = button(_("Keep the office's version"), self._ask_to_keep, kind="quiet")
        self._take_held = button(_("Take all of their version"), self._take_all)
        self._leave = button(_("Leave for supervisor"), self._leave_for_supervisor)
        self._export = button(_("Export mine"), self._export_mine)
        self._edit = button(_("Edit in the form"), self._carry_on)
        self._send = button(_("Sign and send"), self._ask_to_sign, icon="draw", kind="primary")
        others = row(self._keep, self._take_held, self._leave, self._export, None, gap=8)
        buttons = ResponsivePair(others, row(None, self._edit, self._send, gap=8), gap=8)
        self._bar = self.add_bar(self._news, self._unplaced, buttons)
        self._bar.hide()
        held = unsaved_on(context.laptop).get(self._key)
        if isinstance(held, UnsavedMergeChoices):
            self._show(held.review)
            self.fields.show_typed(held.by_field)
            self._unstored = held
        topics = (ChangeTopic.INSPECTIONS, ChangeTopic.SITES, ChangeTopic.OUTBOX)
        AutoReloader(self, context.worker, topics, self._load)

    def flush(self) -> None:
        self.fields.flush()
        if self._unstored:
            self._context.worker.flush()
            keep_trying(self._context, self._key)

    def _pick(self, field: str, pick: MergeSide | str | None) -> None:
        earlier = self._unstored.by_field if self._unstored else {}
        # In the order made, since a pick can also decide the fields that it goes with.
        others = {name: each for name, each in earlier.items() if name != field}
        self._unstored = UnsavedMergeChoices(self._shown(), {**others, field: pick})
        self._load()

    def _take_all(self) -> None:
        def taken(review: MergeReview) -> None:
            self._unstored = None
            self._show(review)
            self._load()

        job = partial(
            merge_reviews.choose_side, self._context.laptop, self._shown(), MergeSide.MINE
        )
        self._context.worker.run(job, then=taken, owner=self, failed=self._refused)

    def _load(self) -> None:
        """Storing first what is not stored, so that the answer never undoes what is on screen."""
        self._asked = asked = self._asked + 1
        laptop, picks = self._context.laptop, self._unstored

        def answered(review: MergeReview) -> None:
            if picks and picks is self._unstored:
                self._unstored = None
                if self._news.tone is StatusTone.DANGER:
                    self._news.say("")
            # A later answer is on its way in both cases, and this one would undo what was typed.
            if asked == self._asked and not self.fields.typing:
                self._show(review)

        def refused(why: Refused) -> None:
            if picks and picks is self._unstored and why.code in ("disk-full", "storage"):
                unsaved_on(laptop)[self._key] = picks
            self._refused(why)

        unsaved_on(laptop).pop(self._key, None)
        read = partial(merge_reviews.open_review, laptop, self._inspection, self._conflict)
        job = partial(picks.store, laptop) if picks else read
        self._context.worker.run(job, then=answered, owner=self, failed=refused, is_read=not picks)

    def _refused(self, why: Refused) -> None:
        if why.code not in OVER:
            unstored = _("What you chose or wrote is still here. It cannot be signed until saved.")
            self._news.say(
                f"{why.message} {unstored}" if self._unstored else why.message, StatusTone.DANGER
            )
            if self.review:
                return
        ended = _("This review ended while it was open")
        self._nothing.say(ended if self.review else _("Nothing to review just now"), why.message)
        self.progress.say("")
        layouts.clear(self._story)
        self._set_reviewing(False)

    def _set_reviewing(self, reviewing: bool) -> None:
        self.fields.setVisible(reviewing)
        self._bar.setVisible(reviewing)
        self._nothing.setVisible(not reviewing)

    def _show(self, review: MergeReview) -> None:
        earlier, self.review = self.review, review
        if earlier and earlier.seen != review.seen:
            text = _("It changed again at the office. The choices that still apply are kept.")
            self._news.say(text, StatusTone.WARNING)
        self.set_title(review.now.title, review.now.site_address)
        self._show_story(review)
        self.fields.show_review(review)
        self._show_progress(review)
        own = review.whose is MergeReviewSource.OWN
        anothers = review.whose is MergeReviewSource.ANOTHERS
        self._keep.setVisible(own or anothers)
        self._take_held.setVisible(anothers)
        self._leave.setVisible(own and review.held is not None and review.conflict is not None)
        self._export.setVisible(not anothers)
        self._edit.setVisible(not anothers)
        self._edit.setEnabled(not review.merge.open_choices)
        self._send.setEnabled(review.can_sign)
        self._show_unplaced(review)
        self._set_reviewing(True)

    def _show_unplaced(self, review: MergeReview) -> None:
        """What keeps the result from being signed, and has no card to say so on."""
        cards = {each.field for each in review.shown_fields}
        problems = [each for each in review.merge.problems if each.field not in cards]
        said = [each.message for each in problems if each.field not in review.unfinished][:3]
        if len(said) < len(problems) and review.unfinished:
            said.append(_("Your draft is not finished. Go on with it in the form, then sign."))
        self._unplaced.say("" if review.can_sign else " ".join(said))

    def _show_story(self, review: MergeReview) -> None:
        layouts.clear(self._story)
        for icon, sentence in unseen_changes(review):
            line = row(gap=10)
            line.addWidget(IconLabel(icon, StatusTone.INFO), 0, Qt.AlignmentFlag.AlignTop)
            line.addWidget(labels.body(sentence), 1)
            self._story.addLayout(line)

    def _show_progress(self, review: MergeReview) -> None:
        left = len(review.merge.open_choices)
        mend = 0 if review.can_sign else len(review.merge.problems)
        merged = sum(
            not (f.contested or f.tied or f.waiting or f.theirs == f.base)
            for f in review.shown_fields
        )
        words = [_("Ready to sign")]
        if left:
            words = [ngettext("{n} choice left", "{n} choices left", left).format(n=left)]
        elif mend:
            words = [ngettext("{n} thing to mend", "{n} things to mend", mend).format(n=mend)]
        if merged:
            words.append(_("{n} merged for you").format(n=merged))
        self.progress.say(
            ", ".join(words), StatusTone.WARNING if left or mend else StatusTone.SUCCESS
        )

    def _when_current(self, then: Callable[[MergeReview], object]) -> None:
        """Once every choice so far is stored and on the screen."""

        def go_on() -> None:
            if not self._unstored:
                then(self._shown())

        self.fields.flush()
        if self._unstored:
            self._load()
        self._context.worker.after_queued(go_on, self)

    def _shown(self) -> MergeReview:
        assert self.review
        return self.review

    def _ask_to_sign(self) -> None:
        self._when_current(self._sign)

    def _sign(self, review: MergeReview) -> None:
        if review.keeps_office_version:
            self._ask_to_keep()
            return
        if not review.can_sign:
            return
        anothers = review.whose is MergeReviewSource.ANOTHERS

        def submit() -> None:
            if not pad.name():
                raise Refused("blank", _("Type your name to sign."))
            signer, why = SignatureInput(pad.name(), drawing=pad.drawing()), reason.toPlainText()
            sent = _("Settled") if anothers else _("Signed. It is sent as soon as there is a link.")
            job = partial(merge_reviews.resolve, self._context.laptop, review, signer, why)
            self._finish(job, sent, dialog)

        text = _("You sign the result in your own name. Both earlier versions stay in its history.")
        dialog = FormDialog(self, _("Sign the result"), _("Sign"), text=text, on_submit=submit)
        reason, pad = QPlainTextEdit(), SignaturePad(_("Your signature"))
        if anothers and review.needs_reason:
            dialog.add_field(_("Reason for amending"), reason).setFixedHeight(80)
        pad.set_signature(review.directory.me.name)
        dialog.add(pad)
        dialog.open()

    def _ask_to_keep(self) -> None:
        review, laptop = self._shown(), self._context.laptop
        job = partial(actions.keep_office_version, laptop, self._inspection)
        text = _("Nothing of your version is applied. Export it first if you want a copy.")
        if review.whose is MergeReviewSource.ANOTHERS and review.conflict:
            job = partial(
                inspection_decisions.keep_office_version, laptop, review.conflict, review.now
            )
            text = _("Nothing of their version is applied. It stays in the history.")
        title = _("Keep the office's version?")
        dialog = FormDialog(self, title, _("Keep it"), text=text, danger=True)
        dialog.on_submit = partial(self._finish, job, _("The office's version stands."), dialog)
        dialog.open()

    def _finish(self, job: Callable[[], object], done: str, dialog: FormDialog) -> None:
        def finished(_result: object) -> None:
            dialog.accept()
            self._leave_saying(done)

        def refused(why: Refused) -> None:
            if why.code in ("base-changed", "already-settled", "no-review"):
                dialog.set_waiting(False)
                dialog.reject()
                self._news.say(why.message, StatusTone.WARNING)
                self._load()
            else:
                dialog.fail(why)

        self._context.worker.run_long_call(job, then=finished, owner=dialog, failed=refused)

    def _leave_saying(self, words: str) -> None:
        go = self._context.go
        go.toast(words)
        go.sync_now()
        go.back()

    def _leave_for_supervisor(self) -> None:
        job = partial(actions.leave_for_supervisor, self._context.laptop, self._inspection)
        words = _("Left for a supervisor. The office has your signed version.")
        self._context.worker.run(job, then=lambda _done: self._leave_saying(words), owner=self)

    def _export_mine(self) -> None:
        export = partial(own_work_export.export_item, self._context.laptop, self._inspection)
        ask_to_export(self._context, self, self._shown().now.site_name, export)

    def _carry_on(self) -> None:
        go = self._context.go

        def open_form(_done: None) -> None:
            go.back()
            go.inspection(self._inspection)

        def make_draft(review: MergeReview) -> None:
            job = partial(merge_reviews.carry_on_as_draft, self._context.laptop, review)
            self._context.worker.run(job, then=open_form, owner=self, failed=self._refused)

        self._when_current(make_draft)


@dataclass(frozen=True, eq=False)
class UnsavedMergeChoices:
    #: As it was when they were made.
    review: MergeReview
    by_field: Mapping[str, MergeSide | str | None]
    files = ()

    @property
    def title(self) -> str:
        return self.review.now.title

    def store(self, laptop: Laptop) -> MergeReview:
        return merge_reviews.choose(laptop, self.review, self.by_field)

    def keep(self, laptop: Laptop) -> None:
        with suppress_refusal(*OVER):
            self.store(laptop)
