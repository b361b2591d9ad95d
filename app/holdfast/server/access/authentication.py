"""Passwords and tokens: who is asking."""

import hashlib
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from holdfast.domain.base_types import normalize_password
from holdfast.domain.records import Person, Role
from holdfast.protocol.admin_api import TokenScope
from holdfast.protocol.devices import WipeState
from holdfast.protocol.messages import ChangePasswordRequest, SignInReply, SignInRequest
from holdfast.protocol.passwords import require_good_password
from holdfast.protocol.refusals import refusal
from holdfast.server.office import Office
from holdfast.server.storage import tables
from holdfast.server.storage.database import write_rows
from holdfast.server.storage.history import has_mark, lock_history, record_event
from holdfast.server.storage.tables import (
    attempts,
    devices,
    match_key,
    passwords,
    people,
    sign_ons,
    tokens,
    wipes,
)

_DAY: Final = 24 * 60 * 60
TOKEN_SECONDS: Final = 30 * _DAY
ATTEMPT_SECONDS: Final = 60
ATTEMPTS_PER_NAME: Final = 10
ATTEMPTS_PER_ADDRESS: Final = 100

#: Argon2id at OWASP's recommended cost. The semaphore bounds the memory that a crowd can claim.
_HASHER: Final = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_HASHING: Final = threading.BoundedSemaphore(4)

_BY_TOKEN: Final = (
    select(people.c.record, tokens.c.device, tokens.c.expires)
    .join_from(tokens, people, people.c.id == tokens.c.person)
    .where(tokens.c.hash == bindparam("hash"))
)
_PERSON: Final = select(people.c.record).filter_by(id=bindparam("person"))
_GIVEN: Final = select(passwords.c.given).filter_by(person=bindparam("person"))
#: The devices whose vaults were handed in and wiped. A vault that turns up again is another one.
HANDED_IN: Final = select(wipes.c.device).filter_by(state=WipeState.WIPED.value)


@dataclass(frozen=True)
class ApiCaller:
    #: As they were when the request began. Whatever decides or filters reads them again.
    person: Person
    device: str
    #: Those of the token that stands as ``person``. None for a real one.
    token_scopes: tuple[TokenScope, ...] | None = None


def find_person(connection: Connection, person: str) -> Person | None:
    record = connection.scalar(_PERSON, {"person": person})
    return Person.model_validate_json(record) if record else None


def current_person(connection: Connection, caller: ApiCaller) -> Person:
    person = find_person(connection, caller.person.id)
    if person is None or person.disabled:
        raise refusal("sign-in")
    return person


def require_admin(connection: Connection, caller: ApiCaller) -> Person:
    me = current_person(connection, caller)
    if Role.ADMIN not in me.roles:
        raise refusal("role-needed")
    return me


def require_people_confirmed(connection: Connection, person: Person) -> None:
    if Role.ADMIN not in person.roles and connection.scalar(select(tables.office.c.people_as_of)):
        raise refusal("people-unconfirmed")


def hash_password(password: str, owner: str) -> str:
    require_good_password(password, owner)
    with _HASHING:
        return _HASHER.hash(normalize_password(password))


def store_password(
    connection: Connection, person: str, hashed: str, *, given: bool = False
) -> None:
    write_rows(connection, passwords, [(person, hashed, given)], "replace")


def is_password_given(connection: Connection, person: str) -> bool:
    """Whether someone else chose it."""
    return bool(connection.scalar(_GIVEN, {"person": person}))


def revoke_tokens(connection: Connection, *ids: str) -> None:
    connection.execute(delete(tokens).where(tokens.c.person.in_(ids)))


def identify(office: Office, token: str, mark: str | None) -> ApiCaller:
    """Whose token this is, provided that the history they have seen is still this office's."""
    now = int(office.now().timestamp())
    hashed = hash_token(token)
    with office.database.reading() as connection:
        row = connection.execute(_BY_TOKEN, {"hash": hashed}).first()
        if row is None or row.expires <= now:
            raise refusal("sign-in")
        person = Person.model_validate_json(row.record)
        if person.disabled:
            raise refusal("sign-in")
        if mark is not None and not has_mark(connection, mark):
            raise refusal("restored")
    # The token itself stays the same, so a lost reply cannot break the renewal.
    if row.expires < now + TOKEN_SECONDS - _DAY:
        with office.database.writing() as connection:
            renewal = update(tokens).where(tokens.c.hash == hashed)
            connection.execute(renewal.values(expires=now + TOKEN_SECONDS))
    return ApiCaller(person, row.device)


def sign_in(office: Office, request: SignInRequest, address: str) -> SignInReply:
    verified = None
    if not request.ticket:
        verified = _verify(office, request.name, request.password, address, request.device)
    token = secrets.token_urlsafe(32)
    now = office.now()
    with office.database.writing() as connection:
        if verified:
            me = _still_verified(connection, *verified)
        else:
            me = _ticket_holder(connection, request, int(now.timestamp()))
        require_people_confirmed(connection, me)
        copy = {"person": me.id, "copy_of": request.device, "place": request.place}
        own = select(devices.c.id).filter_by(**copy).where(devices.c.id.not_in(HANDED_IN))
        device = connection.scalar(own.limit(1)) or request.device
        expires = int(now.timestamp()) + TOKEN_SECONDS
        row = (me.id, device, hash_token(token), expires)
        write_rows(connection, tokens, [row], "replace")
        record_event(connection, now, "sign-in", me.id, me.id, device)
        secret = None
        if request.vault:
            left = select(devices.c.vault_secret).filter_by(person=me.id, vault=request.vault)
            if secret := connection.scalar(left.limit(1)):
                record_event(connection, now, "vault-secret-given", me.id, me.id, device)
        info, given = office.current_info(connection), is_password_given(connection, me.id)
    return SignInReply(
        token=token, office=info, me=me, vault_secret=secret, password_given=given, device=device
    )


@contextmanager
def confirm_password(
    office: Office, caller: ApiCaller, password: str, address: str
) -> Iterator[Connection]:
    """A transaction for what a signed-in person must type their password again to do."""
    verified = _verify(office, caller.person.name, password, address, caller.device)
    with office.database.writing() as connection:
        _still_verified(connection, *verified)
        yield connection


def sign_out(office: Office, caller: ApiCaller) -> None:
    me = caller.person.id
    with office.database.writing() as connection:
        connection.execute(delete(tokens).filter_by(person=me, device=caller.device))
        record_event(connection, office.now(), "sign-out", me, me, caller.device)


def set_password(
    office: Office, caller: ApiCaller, person: str, request: ChangePasswordRequest, address: str
) -> None:
    me = caller.person
    own = person == me.id
    if not own and Role.ADMIN not in me.roles:
        raise refusal("role-needed")
    with office.database.reading() as connection:
        owner = find_person(connection, person)
    if owner is None:
        raise refusal("not-found")
    hashed = hash_password(request.password, owner.name)
    verified = _verify(office, me.name, request.current, address, caller.device) if own else None
    with office.database.writing() as connection:
        if verified:
            _still_verified(connection, *verified)
            kept = normalize_password(request.password) == normalize_password(request.current)
            given = kept and is_password_given(connection, person)
        else:
            lock_history(connection)
            require_admin(connection, caller)
            given = True
            revoke_tokens(connection, person)
            connection.execute(delete(sign_ons).filter_by(person=person))
        store_password(connection, person, hashed, given=given)
        kind = "password-changed" if own else "password-reset"
        record_event(connection, office.now(), kind, me.id, person, caller.device)


def _verify(office: Office, name: str, password: str, address: str, device: str) -> tuple[str, str]:
    """The person's id and the hash that their password matched."""
    name_key = match_key(name)
    with office.database.writing() as connection:
        # Counted before the slow check, so that guesses made at once are limited too.
        count_attempt(connection, name_key, address, int(office.now().timestamp()))
        row = connection.execute(
            select(people.c.id, people.c.record, passwords.c.hash)
            .join_from(people, passwords, passwords.c.person == people.c.id)
            .where(people.c.name_key == name_key)
        ).first()
    matches = _matches(row.hash if row else None, password)
    if row and matches and not Person.model_validate_json(row.record).disabled:
        return row.id, row.hash
    with office.database.writing() as connection:
        subject = row.id if row else None
        record_event(connection, office.now(), "wrong-password", None, subject, device)
    raise refusal("wrong-password")


def _still_verified(connection: Connection, person: str, hashed: str) -> Person:
    """The person, unless they were disabled or their password reset while it was checked."""
    lock_history(connection)
    me = find_person(connection, person)
    stored = connection.scalar(select(passwords.c.hash).where(passwords.c.person == person))
    if me is None or me.disabled or stored != hashed:
        raise refusal("wrong-password")
    connection.execute(delete(attempts).where(attempts.c.name_key == match_key(me.name)))
    return me


def _ticket_holder(connection: Connection, request: SignInRequest, now: int) -> Person:
    lock_history(connection)
    valid = (sign_ons.c.ticket == hash_token(request.ticket), sign_ons.c.expires > now)
    row = connection.execute(select(sign_ons).where(*valid)).first()
    me = find_person(connection, row.person) if row else None
    if row is None or me is None or me.disabled:
        raise refusal("sign-on-failed")
    # Whoever is at the browser may be a colleague of the person who left it signed in.
    if request.vault and not row.fresh:
        raise refusal("sign-on-not-fresh")
    return me


def count_attempt(connection: Connection, name_key: str, address: str, now: int) -> None:
    lock_history(connection)
    recent = attempts.c.at.between(now - ATTEMPT_SECONDS + 1, now + ATTEMPT_SECONDS)
    connection.execute(delete(attempts).where(~recent))
    rows = connection.execute(select(attempts)).all()
    if (
        sum(row.name_key == name_key for row in rows) >= ATTEMPTS_PER_NAME
        or sum(row.address == address for row in rows) >= ATTEMPTS_PER_ADDRESS
    ):
        raise refusal("too-many-attempts")
    connection.execute(insert(attempts), {"name_key": name_key, "address": address, "at": now})


def _matches(hashed: str | None, password: str) -> bool:
    with _HASHING:
        if hashed is None:
            # An unknown name takes as long as a wrong password.
            _HASHER.hash(password)
            return False
        try:
            return _HASHER.verify(hashed, normalize_password(password))
        except VerifyMismatchError:
            return False


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
