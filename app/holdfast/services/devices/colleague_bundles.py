"""A leaver's unsent work, sealed by IT so that one colleague opens it with their own vault.

The recovery key stays at IT's machine. The new bundle has a key of its own, and holds only what
that colleague may take over, so it gives away neither the leaver's vault nor another team's work.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from holdfast.bundles import sealed
from holdfast.bundles.verified_write import Progress, no_progress
from holdfast.domain.errors import Refused
from holdfast.domain.records import Person, Role
from holdfast.i18n import _, ngettext
from holdfast.protocol.colleague_bundles import (
    ColleagueSecrets,
    ColleagueSecretsRequest,
    bundle_secret,
)
from holdfast.protocol.complaints import AddComplaintPayload
from holdfast.services import sites
from holdfast.services.devices.bundle_import import inspect_bundle, key_of_bundle, open_bundle
from holdfast.services.devices.hand_over_casework import unsent_casework
from holdfast.services.devices.own_work_export import note_copy, require_outside_vaults
from holdfast.services.devices.unlock_methods import RecoveryKey
from holdfast.services.devices.unsent_visits import unfinished_work
from holdfast.services.directory import find_person, read_directory
from holdfast.services.laptop import Laptop
from holdfast.services.syncing import refresh
from holdfast.services.vaults import UNPACKED_PREFIX
from holdfast.sync.operation_chain import payload_of
from holdfast.vault import device_log
from holdfast.vault.device_log import DeviceEventKind
from holdfast.vault.folders import VaultFolder
from holdfast.vault.keyfile import KeyFile, key_id
from holdfast.vault.keys import (
    colleague_slot,
    key_by_colleague_slot,
    new_key,
    office_secret,
    recovery_slot,
)
from holdfast.vault.safe_file_writes import disk_errors
from holdfast.vault.vault import UnitOfWork, Vault

_FIELD_ROLES = (Role.INSPECTOR, Role.SUPERVISOR)


@dataclass(frozen=True)
class ColleagueBundleResult:
    user: str
    colleague: str
    file: Path
    #: How many unsent items it holds.
    sealed: int
    #: How many are only in the first bundle, since this colleague cannot take them.
    left: int

    def in_words(self) -> str:
        done = ngettext(
            "{file} holds {n} unsent item of {user}'s. Give it to {colleague}, who needs no key.",
            "{file} holds {n} unsent items of {user}'s. Give it to {colleague}, who needs no key.",
            self.sealed,
        ).format(file=self.file.name, n=self.sealed, user=self.user, colleague=self.colleague)
        rest = ngettext(
            "{colleague} cannot take {n} other item, so keep the first bundle.",
            "{colleague} cannot take {n} other items, so keep the first bundle.",
            self.left,
        ).format(colleague=self.colleague, n=self.left)
        return f"{done} {rest}" if self.left else done


def possible_colleagues(laptop: Laptop, author: str) -> list[Person]:
    """Those who could take over some of this person's work, by name."""
    people = read_directory(laptop).people.values()
    able = (each for each in people if any(role in each.roles for role in _FIELD_ROLES))
    return sorted(
        (each for each in able if each.id != author and not each.disabled),
        key=lambda each: each.name.casefold(),
    )


def seal_for_colleague(
    laptop: Laptop,
    bundle: Path,
    recovery_key: RecoveryKey,
    name_or_id: str,
    path: Path,
    progress: Progress = no_progress,
) -> ColleagueBundleResult:
    """For IT or an admin, with a connection. The first bundle is left as it is."""
    heading = inspect_bundle(laptop.vault.folder.home, bundle)
    require_outside_vaults(laptop, path)
    if path.exists() and path.samefile(bundle):
        message = _("That would replace the first bundle. Choose another name.")
        raise Refused("export-failed", message)
    key = key_of_bundle(heading, recovery_key)
    refresh(laptop)
    colleague = find_person(read_directory(laptop), name_or_id)
    if colleague not in possible_colleagues(laptop, heading.person):
        message = _("Choose another inspector or supervisor, who is not disabled.")
        raise Refused("not-a-colleague", message)
    with _unpacked(laptop, bundle, key, progress) as theirs:
        items = _items_for(laptop, theirs, colleague)
        with theirs.read() as work:
            unsent = set(work.custody.undelivered().values())
            count, left = len(unsent & items), len(unsent - items)
        if not count:
            message = _(
                "This bundle holds no unsent work that {colleague} can take. "
                "A visit needs someone in its team, and a complaint a supervisor there."
            )
            raise Refused("not-found", message.format(colleague=colleague.name))
        wanted = ColleagueSecretsRequest(author=heading.person, colleague=colleague.id, count=count)
        key, keys = _new_keys(laptop, colleague, wanted)
        with theirs.read() as work:
            sealed.write_items(work, items, key, keys, path, laptop.clock.now(), progress)
        by, folder = laptop.account().me.name, str(path.absolute().parent)
        note_copy(theirs, DeviceEventKind.SEALED_EXPORT, [], by, folder)
    return ColleagueBundleResult(heading.user, colleague.name, path, count, left)


def opened_for(
    mine: Laptop, bundle: Path, progress: Progress = no_progress
) -> AbstractContextManager[Laptop]:
    """The work in a bundle that was sealed for this vault, to list and to take over."""
    heading, own = inspect_bundle(mine.vault.folder.home, bundle), mine.vault.key
    if not heading.sealed_for:
        message = _("This bundle is {user}'s own. Ask IT to seal it for you.")
        raise Refused("not-yours", message.format(user=heading.user))
    key = key_by_colleague_slot(
        heading.keys(), key_id(own), lambda salt: bundle_secret(office_secret(own), salt)
    )
    if key is None:
        message = _(
            "This bundle opens only for {colleague}, on the laptops where they were signed in "
            "when it was made. Ask IT to seal it again for you."
        )
        raise Refused("not-yours", message.format(colleague=heading.sealed_for))
    return _unpacked(mine, bundle, key, progress)


def _items_for(mine: Laptop, theirs: Laptop, colleague: Person) -> set[str]:
    """The outbox items that this colleague may take, with the new sites that they are about."""
    visits = [each for each in unfinished_work(theirs) if each.basis.team in colleague.teams]
    items = {each.id for each in visits} | {e.item for each in visits for e in each.beside}
    places: set[str | None] = {each.basis.site for each in visits}
    with theirs.read() as work, mine.read() as own:
        for entry in (each.entry for each in unsent_casework(theirs)):
            new = payload_of(work, entry)
            if not isinstance(new, AddComplaintPayload):
                if _is_in_their_team(colleague, entry.site or "", work, own):
                    items.add(entry.item)
                    places.add(entry.site)
            elif Role.SUPERVISOR in colleague.roles and new.team in colleague.teams:
                items.add(entry.item)
                places.add(new.site)
        for place in filter(None, places):
            items.update(sites.undelivered_addition(work, place))
    return items


def _is_in_their_team(colleague: Person, site: str, bundle: UnitOfWork, own: UnitOfWork) -> bool:
    """A correction names no team. A site that neither vault has may be in any of its author's."""
    for work in (own, bundle):
        with suppress(Refused):
            return sites.find_site(work, site).team in colleague.teams
    teams = set(bundle.facts.account().me.teams)
    return bool(teams) and teams.issubset(colleague.teams)


def _new_keys(
    laptop: Laptop, colleague: Person, wanted: ColleagueSecretsRequest
) -> tuple[bytes, KeyFile]:
    """The recovery key opens it too, so it can be sealed again if the colleague's laptop dies."""
    given = laptop.post(ColleagueSecrets, "/colleague-secrets", wanted)
    if not given.by_vault:
        message = _("{colleague} is signed in on no laptop. Have them sign in and sync first.")
        raise Refused("no-vault", message.format(colleague=colleague.name))
    key = new_key()
    keys = KeyFile(key_id(key))
    keys.put("colleague", colleague_slot(key, colleague.name, given.salt, given.by_vault))
    keys.put("recovery", recovery_slot(key, laptop.account().office.recovery_public_key))
    return key, keys


@contextmanager
def _unpacked(mine: Laptop, bundle: Path, key: bytes, progress: Progress) -> Iterator[Laptop]:
    """A bundle as a vault that lasts for the block. Its key is never stored, in case of a crash."""
    home = mine.vault.folder.home
    with (
        open_bundle(bundle) as file,
        disk_errors(),
        TemporaryDirectory(prefix=UNPACKED_PREFIX, dir=home.path) as scratch,
    ):
        account = sealed.verify(file, key, progress)
        if account.office.id != mine.account().office.id:
            message = _("Only a colleague in the same office can take this.")
            raise Refused("not-a-colleague", message)
        vault = Vault(VaultFolder(Path(scratch, "vaults", "vault")), new_key())
        with Laptop(vault, mine.clock) as theirs, ExitStack() as afterwards:
            # Before the vault is closed, when another process may take it for abandoned.
            afterwards.callback(device_log.copy, vault.folder.home, home)
            with theirs.write() as work:
                work.facts.set_account(account)
                sealed.absorb(work, file, key, mine.clock.now(), progress)
            yield theirs
