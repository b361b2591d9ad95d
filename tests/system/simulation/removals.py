"""Safeguards taken out from the outside, to show that the simulation would miss them."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from holdfast.server.storage import database, tables
from holdfast.vault.outbox import Outbox
from tests.system.simulation.fleet_removals import FLEET_REMOVALS
from tests.system.simulation.form_removals import FORM_REMOVALS


def _stored_outcome():
    def write_rows(connection, table, rows, existing="fail"):
        # Or the table's primary key would stand in for the lookup.
        unchecked = "keep" if table is tables.decisions else existing
        database.write_rows(connection, table, rows, unchecked)

    yield patch(
        "holdfast.server.operations.dispatch.stored_outcome", lambda _ledger, _arrival: None
    )
    yield patch("holdfast.server.batch.saving.write_rows", write_rows)


def _base_check():
    def always_current(_ledger, inspection, _base):
        return inspection.head.id

    yield patch("holdfast.server.handlers.inspections.applied_base", always_current)


def _may_have_left():
    update = Outbox.update

    def forget_the_mark(outbox, entries):
        entries = list(entries)
        for entry in entries:
            entry.attempted = entry.online_only or entry.decided_at is not None
        update(outbox, entries)

    yield patch.object(Outbox, "update", forget_the_mark)


def _restore_check():
    yield patch("holdfast.server.access.authentication.has_mark", lambda _connection, _mark: True)


REMOVALS = {
    "stored-outcome": _stored_outcome,
    "base-check": _base_check,
    "may-have-left": _may_have_left,
    "restore-check": _restore_check,
    **FLEET_REMOVALS,
    **FORM_REMOVALS,
}


@contextmanager
def without(name):
    with ExitStack() as stack:
        for each in REMOVALS[name]() if name else ():
            stack.enter_context(each)
        yield
