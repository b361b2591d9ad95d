"""Backing up an office that is hosted on this computer."""

from datetime import date
from pathlib import Path

from holdfast.domain.language import _
from holdfast.services.hosting import HostedOffice, hosted_for
from holdfast.ui.context import Context
from holdfast.ui.theme import Tone
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.file_dialogs import ask_where
from holdfast.ui.widgets.layouts import row


class BackupCard(Card):
    """Hidden unless the office is here. Elsewhere, IT backs it up at its server."""

    _hosted: HostedOffice

    def __init__(self, context: Context) -> None:
        super().__init__(_("Backup"))
        self._context, self._outcome = context, Banner()
        about = _(
            "This computer holds the office. Save a backup on another disk, and lock it away: "
            "it has every record and photo, unencrypted."
        )
        self.add(labels.muted(about), self._outcome, row(button(_("Back up…"), self._ask), None))
        self.hide()
        context.worker.run(lambda: hosted_for(context.laptop), then=self._offer, owner=self)

    def _offer(self, hosted: HostedOffice | None) -> None:
        if hosted:
            self._hosted = hosted
            self.show()

    def _ask(self) -> None:
        ask_where(self, _("Holdfast backup {day}").format(day=date.today()), "zip", self._back_up)

    def _back_up(self, path: Path) -> None:
        def done(lacking: int) -> None:
            if lacking:
                text = _("Saved, less missing or damaged files: {n}. Keep your older backups.")
                self._outcome.say(text.format(n=lacking), Tone.WARNING)
            else:
                self._outcome.say(_("Saved {file}.").format(file=path.name), Tone.SUCCESS)

        self._outcome.say("")
        self._context.worker.run_long(
            lambda _progress: self._hosted.back_up(path),
            title=_("Backing up the office"),
            then=done,
            owner=self,
            cancellable=False,
        )
