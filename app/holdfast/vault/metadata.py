"""The few single facts that a vault holds: whose it is, and how far it has synced."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import TypeVar

from pydantic import Field

from holdfast.domain.base_types import FrozenModel
from holdfast.domain.planning.proposal import PlanProposal
from holdfast.domain.records import OfficeSettings, Person, Role
from holdfast.domain.records_requests import RecordsRequestChoices
from holdfast.protocol.messages import OfficeInfo
from holdfast.vault.base_store import BaseStore, ChangeTopic

_Fact = TypeVar("_Fact", bound=FrozenModel)


class SignedInAccount(FrozenModel):
    address: str
    office: OfficeInfo
    me: Person
    #: Names this vault to the office.
    device: str
    #: None while the sign-in has lapsed.
    token: str | None = Field(default=None, repr=False)
    #: The office has this vault's secret, as far as the last check could tell.
    enrolled: bool = False
    #: They sign in through the browser, and the vault's passphrase is only this laptop's.
    single_sign_on: bool = False
    #: Someone else chose their password, as far as the last check could tell.
    password_given: bool = False
    #: For an admin: how many programs were not taking their webhooks at the last check.
    failing_webhooks: int = 0


class StoredSyncProgress(FrozenModel):
    cursor: int = 0
    #: What the cache holds up to the cursor: its teams, and its types of record after a "+".
    scope: tuple[str, ...] = ()
    mark: str | None = None
    #: The marks of the vaults that imported work came from, until the office is shown to have them.
    imported_marks: tuple[str, ...] = ()
    #: The cache is being fetched afresh from a restored office.
    refetching: bool = False
    #: When the cache was last complete, by this laptop's clock.
    pulled_at: datetime | None = None
    #: What to add to this laptop's clock to get the office's.
    skew_seconds: float = 0
    #: When old receipts were last let go, by the office's clock.
    tidied_at: datetime | None = None


class FilesMissingAtOffice(FrozenModel):
    """The files that cached inspections name and the office lacks. None until a pull has ended."""

    hashes: tuple[str, ...] | None = None


class OwnSignatureTitle(FrozenModel):
    """The title that this person last signed with."""

    text: str = ""


class GoodPasswordNote(FrozenModel):
    """Which password was last judged to be good, by its salt, and under what name."""

    salt: str | None = None
    owner: str = ""


class LastSavedAnswers(FrozenModel):
    """Those that a checklist reads as ``${last-saved#name}``, by their keys."""

    answers: dict[str, str] = Field(default_factory=dict)


class StoredStopSequence(FrozenModel):
    """The order of the day's stops. It is this laptop's own, and never sent."""

    day: date = date.min
    #: The sites' ids in order, each with the position that it had then.
    stops: dict[str, tuple[float, float] | None] = Field(default_factory=dict)
    by_hand: bool = False


class VaultMetadata(BaseStore):
    def account(self) -> SignedInAccount:
        return self._read("account", SignedInAccount)

    def has_account(self) -> bool:
        return bool(self._value("SELECT 1 FROM facts WHERE name = 'account'"))

    def sync_state(self) -> StoredSyncProgress:
        return self._read("sync", StoredSyncProgress)

    def settings(self) -> OfficeSettings:
        return self._read("settings", OfficeSettings)

    def awaited_files(self) -> tuple[str, ...] | None:
        return self._read("awaited", FilesMissingAtOffice).hashes

    def set_awaited_files(self, hashes: tuple[str, ...] | None) -> None:
        self._put("awaited", FilesMissingAtOffice(hashes=hashes), None)

    def last_saved(self, form_id: str) -> dict[str, str]:
        return self._read(f"last-saved {form_id}", LastSavedAnswers).answers

    def set_last_saved(self, form_id: str, answers: dict[str, str]) -> None:
        self._put(f"last-saved {form_id}", LastSavedAnswers(answers=answers), None)

    def own_title(self) -> str:
        return self._read("own-title", OwnSignatureTitle).text

    def set_own_title(self, title: str) -> None:
        self._put("own-title", OwnSignatureTitle(text=title), None)

    def good_password(self) -> GoodPasswordNote:
        return self._read("good-password", GoodPasswordNote)

    def set_good_password(self, note: GoodPasswordNote) -> None:
        self._put("good-password", note, None)

    def visit_order(self) -> StoredStopSequence:
        return self._read("visit-order", StoredStopSequence)

    def set_visit_order(self, order: StoredStopSequence) -> None:
        self._put("visit-order", order, None)

    def plan_proposal(self) -> PlanProposal:
        return self._read("plan", PlanProposal)

    def set_plan_proposal(self, proposal: PlanProposal) -> None:
        self._put("plan", proposal, None)

    def keep_only(self, teams: Sequence[str]) -> None:
        """Drop the facts that copy from the cache what this person may no longer see."""
        proposal, is_supervisor = self.plan_proposal(), Role.SUPERVISOR in self.account().me.roles
        named = {each.visit.team for each in proposal.visits}
        named.update(each.visit.team for each in proposal.left_out)
        if not (is_supervisor and named.issubset(teams)):
            self.set_plan_proposal(PlanProposal())

    def records_request(self, site_id: str) -> RecordsRequestChoices:
        return self._read(f"records-request {site_id}", RecordsRequestChoices)

    def set_records_request(self, site_id: str, request: RecordsRequestChoices) -> None:
        self._put(f"records-request {site_id}", request, None)

    def set_account(self, account: SignedInAccount) -> None:
        self._put("account", account, ChangeTopic.OFFICE)

    def set_sync_state(self, state: StoredSyncProgress) -> None:
        self._put("sync", state, None)

    def set_settings(self, settings: OfficeSettings) -> None:
        self._put("settings", settings, ChangeTopic.OFFICE)

    def _read(self, name: str, model: type[_Fact]) -> _Fact:
        stored = self._value("SELECT value FROM facts WHERE name = ?", name)
        return model.model_validate_json(stored or "{}")

    def _put(self, name: str, fact: FrozenModel, topic: ChangeTopic | None) -> None:
        self._write(
            topic,
            """INSERT INTO facts VALUES (?, ?) ON CONFLICT (name)
               DO UPDATE SET value = excluded.value WHERE value != excluded.value""",
            name,
            fact.to_json(),
        )


class UnsavedTextStore(BaseStore):
    """Typed text and choices that are part of no draft yet, by what they are about."""

    def get(self, subject: str, purpose: str) -> str | None:
        sql = "SELECT value FROM jottings WHERE subject = ? AND purpose = ?"
        value: str | None = self._value(sql, subject, purpose)
        return value

    def put(self, subject: str, purpose: str, value: str) -> None:
        sql = "INSERT OR REPLACE INTO jottings VALUES (?, ?, ?)"
        self._write(None, sql, subject, purpose, value)

    def remove(self, subject: str, purpose: str) -> None:
        sql = "DELETE FROM jottings WHERE subject = ? AND purpose = ?"
        self._write(None, sql, subject, purpose)
