"""The two signatures. Each is kept with the draft, and shown only while it still covers it."""

from dataclasses import replace

from PySide6.QtCore import Qt

from holdfast.checklists.validation import finalise
from holdfast.domain.content import Signature, SignatureStatus, SignerRole
from holdfast.domain.drafts import Signer
from holdfast.i18n import _
from holdfast.services.inspecting.drafting import DraftView
from holdfast.services.inspecting.submitting import with_signature
from holdfast.ui.inspection.form_model import FormModel
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.choice_bar import ChoiceBar, ChoiceBarOption
from holdfast.ui.widgets.layouts import column, panel
from holdfast.ui.widgets.signature_pad import SignaturePad
from holdfast.ui.widgets.wrapping import WrappingPair


class SignatureCard(Card):
    def __init__(self, sheet: DraftView, filling: FormModel, *, on_site: bool) -> None:
        super().__init__(_("Signatures"))
        self._sheet, self._filling = sheet, filling
        self._shown: dict[SignerRole, Signature] = {}
        self._signing = False
        self._lapsed = Banner(tone=StatusTone.WARNING)
        self.own = SignaturePad(_("Your signature"))
        self.own.changed.connect(self._sign_own)
        self.theirs = SignaturePad(_("Representative’s signature"))
        self.theirs.changed.connect(self._sign_theirs)
        choices = [
            ChoiceBarOption(SignatureStatus.SIGNED, _("Signs"), StatusTone.SUCCESS),
            ChoiceBarOption(SignatureStatus.REFUSED, _("Refuses"), StatusTone.WARNING),
            ChoiceBarOption(SignatureStatus.ABSENT, _("Is absent"), StatusTone.NEUTRAL),
        ]
        self.assent = ChoiceBar(_("The site’s representative"), choices)
        self.assent.chosen.connect(self._sign_theirs)
        heading = labels.strong(_("The site’s representative"))
        site = panel(heading, self.theirs, self.assent, None, gap=8)
        own = column(labels.strong(_("Your signature")), self.own, None, gap=8)
        self.add(self._lapsed, WrappingPair(own, site, gap=28))
        site.setVisible(on_site)
        if not on_site:
            own.setAlignment(Qt.AlignmentFlag.AlignLeft)

    def signer(self) -> Signer | None:
        return Signer(self.own.name(), drawing=self.own.drawing()) if self.own.name() else None

    def representative_lacks_name(self) -> bool:
        return self.assent.value() == SignatureStatus.SIGNED and not self.theirs.name()

    def refresh(self) -> None:
        content = self._filling.form.content
        fingerprint = content.signatures and finalise(self._sheet.checklist, content).fingerprint()
        valid = {each.role: each for each in content.signatures if each.fingerprint == fingerprint}
        lapsed = len(valid) < len(content.signatures)
        words = _("The inspection changed after it was signed, so it must be signed again.")
        self._lapsed.say(words if lapsed else "")
        before, self._shown = self._shown, valid
        pads = {SignerRole.INSPECTOR: self.own, SignerRole.REPRESENTATIVE: self.theirs}
        for role, pad in pads.items():
            signature = valid.get(role)
            if not self._signing and signature != before.get(role):
                pad.set_signature(*((signature.name, signature.drawing) if signature else ("",)))
                if pad is self.theirs:
                    self.assent.set_value(signature.assent if signature else None)
        self.theirs.canvas.setEnabled(self.assent.value() in (None, SignatureStatus.SIGNED))

    def _sign_own(self) -> None:
        self._sign(Signer(self.own.name(), drawing=self.own.drawing()))

    def _sign_theirs(self) -> None:
        assent = SignatureStatus(self.assent.value() or SignatureStatus.SIGNED)
        self.assent.set_value(assent)
        if assent is not SignatureStatus.SIGNED:
            self.theirs.set_signature(self.theirs.name_edit.text())
        signer = Signer(
            self.theirs.name(), SignerRole.REPRESENTATIVE, assent, self.theirs.drawing()
        )
        self._sign(signer)

    def _sign(self, signer: Signer) -> None:
        sheet = replace(self._sheet, content=self._filling.form.content)
        signed = with_signature(sheet, signer)
        blank = signer.assent is SignatureStatus.SIGNED and not (signer.name or signer.drawing)
        kept = tuple(each for each in signed.signatures if not (blank and each.role is signer.role))
        self._signing = True
        try:
            self._filling.update(
                time_in=signed.time_in,
                time_out=signed.time_out,
                inspector=signed.inspector,
                site=signed.site,
                signatures=kept,
            )
        finally:
            self._signing = False
