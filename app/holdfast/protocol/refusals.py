"""The one catalogue of refusals. A code keeps its meaning for good."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final

from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.outcomes import OperationOutcome
from holdfast.i18n import N_, _


@dataclass(frozen=True)
class Refusal:
    http_status: int
    #: The outcome, where this is an answer about an operation rather than about a request.
    outcome: OperationOutcome | None
    cause: str
    next_step: str


_BASE, _PHASE = OperationOutcome.BASE_CHANGED, OperationOutcome.PHASE_CHANGED
_AUTHORITY, _INVALID = OperationOutcome.AUTHORITY_CHANGED, OperationOutcome.INVALID
_LATER = OperationOutcome.TEMPORARILY_UNAVAILABLE
_LOOK_AGAIN = N_("Sync, look at what changed, and decide again.")
_ASK_ADMIN = N_("Ask your administrator for access.")
_ASK_SUPERVISOR = N_("Ask a supervisor to approve it.")
_TRY_LATER = N_("Try again in a moment.")

# fmt: off
REFUSALS: Final[Mapping[str, Refusal]] = {
    "base-changed": Refusal(409, _BASE,
        N_("The inspection changed at the office since you last saw it."), _LOOK_AGAIN),
    "base-refused": Refusal(409, _BASE,
        N_("This builds on an earlier version that the office did not apply."), _LOOK_AGAIN),
    "site-changed": Refusal(409, _BASE,
        N_("The site's name or address changed since you last saw it."), _LOOK_AGAIN),
    "open-conflict": Refusal(409, _BASE,
        N_("The office holds another signed version of it."), N_("Settle that first.")),
    "phase-changed": Refusal(409, _PHASE,
        N_("The inspection is no longer at a stage that allows this."), _LOOK_AGAIN),
    "site-gone": Refusal(409, _PHASE,
        N_("The site was retired or merged into another."), N_("Choose another site.")),
    "already-settled": Refusal(409, _PHASE,
        N_("Someone else settled this conflict first."), _LOOK_AGAIN),
    "reassigned": Refusal(403, _AUTHORITY,
        N_("The inspection is assigned to someone else."), N_("Ask your supervisor.")),
    "not-in-team": Refusal(403, _AUTHORITY,
        N_("This belongs to a team that you are not in."), _ASK_ADMIN),
    "role-needed": Refusal(403, _AUTHORITY, N_("Your role does not allow this."), _ASK_ADMIN),
    "not-yours": Refusal(403, _AUTHORITY,
        N_("This is another person's."), N_("Only they can do this.")),
    "own-inspection": Refusal(403, _AUTHORITY,
        N_("You made this visit, so you cannot approve it."), N_("Ask another supervisor.")),
    "invalid": Refusal(422, _INVALID,
        N_("The office found a mistake in this."), N_("Correct it and send it again.")),
    "wrong-time": Refusal(422, _INVALID,
        N_("The visit cannot have been made when it says: the laptop's clock was wrong."),
        N_("Correct the time of the visit, then approve it.")),
    "duplicate-site": Refusal(422, _INVALID,
        N_("The team already has a site with this reference, or this name and address."),
        N_("Use the existing site.")),
    "unsupported-version": Refusal(422, OperationOutcome.UNSUPPORTED_VERSION,
        N_("The office's server is older than this copy of Holdfast and cannot read this."),
        N_("Ask IT to update the server, then send it again.")),
    "expired": Refusal(422, OperationOutcome.EXPIRED,
        N_("This was made longer ago than the office accepts without asking."),
        N_("Confirm that it still stands.")),
    "key-reused": Refusal(422, OperationOutcome.KEY_REUSED,
        N_("The office has already decided something else under this id."),
        N_("Send it again under a new id.")),
    "cancelled": Refusal(409, OperationOutcome.CANCELLED,
        N_("This was cancelled before it arrived."), N_("Nothing was changed.")),
    "dependency-missing": Refusal(424, OperationOutcome.DEPENDENCY_MISSING,
        N_("This builds on something that the office does not have."),
        N_("Send that first.")),
    "busy": Refusal(503, _LATER, N_("The office's server is busy."), _TRY_LATER),
    "server-full": Refusal(503, _LATER, N_("The disk of the office's server is full."),
        N_("Your work is safe, and can be sent once IT has made room. Tell IT.")),
    "server-fault": Refusal(503, _LATER,
        N_("The office's server failed while handling this."), _TRY_LATER),

    "no-mail": Refusal(422, _INVALID, N_("The office's server has no mail settings."),
        N_("Ask IT to fill in [smtp] in office.toml, or print the notice.")),
    "no-gateway": Refusal(422, _INVALID, N_("The office's server has no fax or letter service."),
        N_("Ask IT to fill in [gateway] in office.toml, or choose another channel.")),
    "no-quote": Refusal(422, _INVALID, N_("The provider gave no quote."), _TRY_LATER),
    "notice-changed": Refusal(409, _BASE,
        N_("The notice at the office is not the one that you saw."), _LOOK_AGAIN),
    "notice-ended": Refusal(409, _PHASE,
        N_("What was prepared is no longer true."), N_("Prepare a new notice.")),
    "notice-moved-on": Refusal(409, _PHASE,
        N_("The notice is no longer at a stage that allows this."), N_("Read its timeline.")),
    "notice-repeats": Refusal(409, _PHASE,
        N_("Another notice of this inspection has gone to this recipient, or may have."),
        N_("To send a second one on purpose, prepare it again.")),
    "too-late-to-cancel": Refusal(409, _PHASE,
        N_("Only a notice that is prepared or queued can be cancelled."), N_("Read its timeline.")),
    "not-approved": Refusal(403, _AUTHORITY,
        N_("Nobody has approved this notice."), N_("Have it approved, then send it.")),
    "approval-void": Refusal(403, _AUTHORITY,
        N_("Whoever approved this notice no longer has that authority."),
        N_("Have it approved again.")),
    "person-needed": Refusal(403, _AUTHORITY,
        N_("A program can only prepare notices."), N_("A person must do the rest.")),
    "no-mandate": Refusal(403, _AUTHORITY,
        N_("You hold no mandate to approve notices on this channel."), _ASK_SUPERVISOR),
    "mandate-expired": Refusal(403, _AUTHORITY,
        N_("Your mandate is past its last day."), _ASK_SUPERVISOR),
    "mandate-revoked": Refusal(403, _AUTHORITY, N_("Your mandate was revoked."), _ASK_SUPERVISOR),
    "mandate-used-up": Refusal(403, _AUTHORITY,
        N_("This would go past your mandate's count or cost."), _ASK_SUPERVISOR),
    "over-budget": Refusal(409, _PHASE,
        N_("The budget for notices cannot cover this one. Nothing was reserved."),
        N_("Ask your administrator to raise it.")),

    "sign-in": Refusal(401, None, N_("Your sign-in has lapsed."), N_("Sign in again.")),
    "disabled": Refusal(403, None,
        N_("Your account is disabled, so only your own unsent work opens."),
        N_("If that is a mistake, ask your administrator.")),
    "wrong-password": Refusal(401, None,
        N_("That name and password do not match an account at the office."),
        N_("Check them, or ask your administrator to reset the password.")),
    "no-sign-on": Refusal(404, None,
        N_("This office has no single sign-on."), N_("Sign in with your password.")),
    "no-provider": Refusal(424, None,
        N_("The office got no usable answer from its single sign-on provider."),
        N_("Try again later, or ask IT.")),
    "sign-on-failed": Refusal(403, None,
        N_("The office could not confirm the sign-in with your provider."),
        N_("Try again. If it goes on, ask IT.")),
    "sign-on-not-fresh": Refusal(403, None,
        N_("That passphrase does not open your vault here. It cannot be replaced, because your "
           "provider did not confirm that you have only just signed in."),
        N_("Your work is safe. Use the passphrase that you chose, or ask an administrator to "
           "reset your password and sign in with that.")),
    "too-many-attempts": Refusal(429, None,
        N_("There were too many sign-in attempts."), N_("Wait a minute, then try again.")),
    "too-many-requests": Refusal(429, None,
        N_("Requests are coming faster than the office allows."), N_("Wait, then try again.")),
    "people-unconfirmed": Refusal(403, None,
        N_("The office was restored from a backup, and its list of people awaits confirmation."),
        N_("Your work is safe. Ask an administrator to confirm the list, then sign in again.")),
    "weak-password": Refusal(422, None,
        N_("That password is too short."), N_("Use at least 8 characters.")),
    "different-office": Refusal(421, None,
        N_("A different office answers at this address."),
        N_("Your work stays on this laptop. Ask IT what has changed.")),
    "restored": Refusal(409, None,
        N_("The office was restored from a backup."), N_("Sync to send again what it lost.")),
    "not-found": Refusal(404, None,
        N_("The office has no such record, or you may not read it."), N_("Sync and try again.")),
    "bad-request": Refusal(400, None,
        N_("The office could not read the request."), N_("Check it against the API's manual.")),
    "too-large": Refusal(413, None,
        N_("The request is over one of the office's size limits."), N_("Send less at a time.")),
    "no-open-order": Refusal(409, None,
        N_("No wipe is waiting for this device: it was not ordered, or has been carried out."),
        N_("Look at the list of devices again.")),
    "no-stored-vault": Refusal(404, None,
        N_("This device's vault has not been handed in."),
        N_("Order a wipe, and wait until its laptop has been online.")),
    "bad-signature": Refusal(401, None,
        N_("The callback's signature is missing, wrong or too old."),
        N_("Sign it with the office's callback secret and the present time.")),
    "hash-mismatch": Refusal(422, None,
        N_("The uploaded file does not match its hash."), N_("Upload it again from the start.")),
}
# fmt: on


def refusal(code: str, problems: Iterable[ValidationProblem] = ()) -> Refused:
    """The error for a code. Named problems say more than the general words, so replace them."""
    listed = tuple(problems)
    if listed:
        return Refused(code, " ".join(problem.message for problem in listed), listed)
    if known := REFUSALS.get(code):
        return Refused(code, f"{_(known.cause)} {_(known.next_step)}")
    unknown = _("The office refused this for a reason that this copy of Holdfast does not know.")
    return Refused(code, unknown)
