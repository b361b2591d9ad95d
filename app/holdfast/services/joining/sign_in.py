"""Signing in to an office, and unlocking a vault with no network."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

import httpx
from pydantic import ValidationError

from holdfast.domain.base_types import clean_text, normalize_password
from holdfast.domain.errors import OfficeUnreachable, Refused, suppress_refusal
from holdfast.domain.job_progress import reporting_to, skipped_if_cancelled
from holdfast.i18n import _
from holdfast.protocol.messages import ChangePasswordRequest, OfficeInfo, SignInReply, SignInRequest
from holdfast.protocol.passwords import require_good_password
from holdfast.services.joining.invitations import address_in, meet, or_installed_invitation
from holdfast.services.joining.recovery_and_log_upload import follow_office, tell_office
from holdfast.services.laptop import Laptop
from holdfast.sync.clock import Clock
from holdfast.sync.link import LinkCredentials, LinkFault, OfficeConnection
from holdfast.vault.folders import LaptopFolder, VaultFolder, VaultLabel
from holdfast.vault.keyfile import KeyFile
from holdfast.vault.keys import VaultKeys, new_key
from holdfast.vault.laptop_credential import place_of
from holdfast.vault.metadata import GoodPasswordNote, SignedInAccount
from holdfast.vault.vault import Vault


def unlock(folder: VaultFolder, password: str) -> Laptop:
    laptop = open_with_key(folder, VaultKeys(folder).unlock(password))
    if folder.earlier_namesakes() and laptop.account().token:
        # The vault is open, so Cancel comes too late.
        with reporting_to(None):
            _take_in_namesakes(laptop, [password])
    return laptop


def judge_password(laptop: Laptop, password: str) -> None:
    """Note whether the vault's is weak. The office holds only its hash, and cannot tell.

    A good one is judged once, since the lists of words would stay in memory all day.
    """
    salt, laptop.has_weak_password = VaultKeys(laptop.vault.folder).password_salt(), False
    note = GoodPasswordNote(salt=salt, owner=laptop.account().me.name)
    with laptop.read() as work:
        if salt and work.facts.good_password() == note:
            return
    try:
        require_good_password(password, note.owner)
    except Refused:
        laptop.has_weak_password = True
        return
    # On a full disk it is judged again next time.
    with suppress(Refused), laptop.write() as work:
        work.facts.set_good_password(note)


def key_in_keyring(folder: VaultFolder) -> bytes | None:
    return VaultKeys(folder).from_keyring()


def unlock_with_keyring(folder: VaultFolder) -> Laptop | None:
    key = key_in_keyring(folder)
    return open_with_key(folder, key) if key else None


def open_with_key(folder: VaultFolder, key: bytes) -> Laptop:
    laptop = Laptop(Vault(folder, key))
    try:
        laptop.account()
    except ValidationError:
        laptop.vault.close()
        message = _("The first sign-in on this laptop was cut short. Sign in again to finish it.")
        raise Refused("sign-in", message) from None
    return laptop


def remember_on_this_laptop(laptop: Laptop, remember: bool) -> None:
    """Let the system's keyring open this vault, or stop it."""
    keys = VaultKeys(laptop.vault.folder)
    if remember and not laptop.account().office.policy.keyring_allowed:
        message = _("Your office does not allow the keyring to open vaults. Use your password.")
        raise Refused("not-allowed", message)
    if remember:
        keys.remember(laptop.vault.key)
    else:
        keys.forget()


def sign_in(
    home: LaptopFolder,
    typed: str,
    name: str,
    password: str,
    *,
    ticket: str = "",
    old_password: str | None = None,
    clock: Clock | None = None,
    transport: httpx.BaseTransport | None = None,
) -> Laptop:
    """Make this person's vault, or renew its sign-in. ``syncing.refresh`` then fills its cache.

    ``typed`` is an address or an invitation. With a ``ticket`` the password stays on this laptop.
    ``old_password`` opens a vault that a restored office no longer knows.
    """
    typed = or_installed_invitation(home, typed)
    address, clock = address_in(home, typed), clock or Clock()
    passwords = list(filter(None, (password, old_password)))
    with reaching(OfficeConnection(address, transport)) as link:
        office = meet(link, typed)
        device = _known_device(home, office, name) or clock.new_id()
        ask = partial(ask_for_token, link, office.id, name, password, device, ticket=ticket)
        ask = partial(ask, place=place_of(home))
        signed_in = ask()
        folder = home.folder_for(office.id, signed_in.me.id)
        candidates = [folder] if folder.exists() else home.named(office.id, signed_in.me.name)
        if opened := next(_opened_by(candidates, passwords), None):
            folder, key, opened_by = opened
        elif folder.exists():
            # The office accepts a password that this vault has not been told of.
            (signed_in, key), opened_by = _key_from_office(folder, ask), ""
        else:
            VaultKeys(folder).create(key := new_key(), opened_by := password)
            folder.write_label(
                VaultLabel(signed_in.me.name, signed_in.me.id, office.id, office.name)
            )
    laptop, keys = Laptop(Vault(folder, key), clock, transport), VaultKeys(folder)
    try:
        if opened_by != password or keys.has_offered_password():
            keys.set_password(key, password)
        _keep_sign_in(laptop, address, device, signed_in, bool(ticket))
        _take_in_namesakes(laptop, passwords)
    except BaseException:
        laptop.vault.close()
        raise
    return laptop


def renew_sign_in(laptop: Laptop, password: str, *, ticket: str = "") -> None:
    """Sign in again from an open vault. A new password of the office's opens it from now on.

    If a restore lost the account and it was added again, the vault goes over to the new one.
    """
    account, folder, second = laptop.account(), laptop.vault.folder, None
    office, name = account.office.id, account.me.name
    with reaching(laptop.new_link(account.address)) as link:
        ask = partial(ask_for_token, link, office, name, password, account.device, ticket=ticket)
        ask = partial(ask, place=place_of(folder.home))
        signed_in = ask()
        other = folder.home.folder_for(office, signed_in.me.id)
        if other != folder and other.exists():
            second = _key_if_it_opens(VaultKeys(other), password)
            if second is None:
                signed_in, second = _key_from_office(other, ask)
    if not ticket:
        VaultKeys(folder).set_password(laptop.vault.key, password)
        judge_password(laptop, password)
    _keep_sign_in(laptop, account.address, account.device, signed_in, bool(ticket))
    if second:
        _take_in(laptop, other, second)


def change_password(laptop: Laptop, current: str, new: str) -> None:
    """Change it at the office and here. Until the office has answered, both open the vault."""
    keys, key, me = VaultKeys(laptop.vault.folder), laptop.vault.key, laptop.account().me
    require_good_password(new, me.name)
    request = ChangePasswordRequest.from_input(password=new, current=current)
    if laptop.account().single_sign_on:
        keys.set_password(keys.unlock(current), new)
        laptop.has_weak_password = False
        return
    keys.offer_password(key, new)
    with laptop.office() as (link, credentials):
        try:
            link.send("PUT", f"/people/{me.id}/password", credentials, request)
        except (Refused, LinkFault) as failure:
            if isinstance(failure, LinkFault) and failure.taken:
                message = _(
                    "The link failed before the office answered, so either password may be the "
                    "right one there. Both open your vault until you next sign in."
                )
                raise OfficeUnreachable("outcome-unknown", message) from None
            keys.withdraw_password()
            raise
    try:
        keys.set_password(key, new)
    except Refused as refused:
        message = _(
            "Your new password works, and so does the old one here until you sign in again."
        )
        raise Refused(refused.code, f"{refused.message} {message}") from None
    laptop.has_weak_password = False
    if normalize_password(new) != normalize_password(current):
        # On a full disk, a later check brings the same news.
        with suppress(Refused), laptop.write() as work:
            work.facts.set_account(work.facts.account().replace(password_given=False))


def opens_a_vault(home: LaptopFolder, office: str, name: str, password: str) -> bool:
    return any(_opened_by(home.named(office, name), [password]))


def sign_out(laptop: Laptop) -> None:
    """End the sign-in. The vault stays, locked, with whatever is unsent."""
    # Without a link the office cannot be told, and the token lapses there unused.
    note = _("You are being signed out. Cancel only ends the wait for the office.")
    with suppress(Refused), skipped_if_cancelled(_("Telling the office…"), note):
        laptop.send("POST", "/sign-out")
    with laptop.write() as work:
        work.facts.set_account(work.facts.account().replace(token=None))
    remember_on_this_laptop(laptop, False)


@contextmanager
def reaching(link: OfficeConnection) -> Iterator[OfficeConnection]:
    try:
        with closing(link):
            yield link
    except LinkFault as fault:
        raise fault.as_refusal() from None


def _known_device(home: LaptopFolder, office: OfficeInfo, name: str) -> str | None:
    return next((folder.read_label().device for folder in home.named(office.id, name)), None)


def _opened_by(
    folders: Iterable[VaultFolder], passwords: list[str]
) -> Iterator[tuple[VaultFolder, bytes, str]]:
    """Each vault that one of the passwords opens, with its key and that password."""
    for folder in folders:
        for password in passwords:
            if key := _key_if_it_opens(VaultKeys(folder), password):
                yield folder, key, password
                break


def _key_from_office(
    folder: VaultFolder, ask: Callable[..., SignInReply]
) -> tuple[SignInReply, bytes]:
    signed_in = ask(vault=KeyFile.read(folder.keys).key_id)
    return signed_in, VaultKeys(folder).unlock_with_office_secret(signed_in.vault_secret or "")


def _take_in_namesakes(laptop: Laptop, passwords: list[str]) -> None:
    account, own = laptop.account(), laptop.vault.folder
    others = [each for each in own.home.named(account.office.id, account.me.name) if each != own]
    for folder, key, _password in _opened_by(others, passwords):
        _take_in(laptop, folder, key)


def _take_in(laptop: Laptop, folder: VaultFolder, key: bytes) -> None:
    # Rarely needed, and unlocking would wait for its imports.
    from holdfast.services.joining.vault_merge import take_in

    # On a full disk, or while that vault is open, it stays as it is until the next unlock.
    with suppress(Refused):
        take_in(laptop, folder, key)


def _key_if_it_opens(keys: VaultKeys, password: str) -> bytes | None:
    with suppress_refusal("wrong-password", "damaged-keys"):
        return keys.unlock(password)
    return None


def ask_for_token(
    link: OfficeConnection,
    office: str,
    name: str,
    password: str,
    device: str,
    vault: str | None = None,
    *,
    ticket: str = "",
    place: str | None = None,
) -> SignInReply:
    request = SignInRequest.from_input(
        name=clean_text(name).strip(),
        password="" if ticket else password,
        ticket=ticket,
        device=device,
        vault=vault,
        place=place,
    )
    return link.ask(SignInReply, "POST", "/sign-in", LinkCredentials(office), request)


def _keep_sign_in(
    laptop: Laptop, address: str, device: str, signed_in: SignInReply, by_browser: bool
) -> None:
    office, me, token = signed_in.office, signed_in.me, signed_in.token
    device, given = signed_in.device or device, signed_in.password_given
    with laptop.write() as work:
        former = work.facts.account().me.id if work.facts.has_account() else me.id
        account = SignedInAccount(address=address, office=office, me=me, device=device, token=token)
        work.facts.set_account(account.replace(single_sign_on=by_browser, password_given=given))
        if former != me.id:
            from holdfast.services.joining.vault_merge import reissue_as_own

            reissue_as_own(laptop, work, former)
    laptop.vault.update_label()
    follow_office(laptop)
    # The sign-in stands without it, and each sync tries again.
    with suppress(Refused):
        tell_office(laptop)
