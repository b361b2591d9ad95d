"""The marker test: the caller is nowhere but with supervisors and whoever took the call."""

import io
import logging
import zipfile

import httpx
import pypdfium2
import pytest
from sqlalchemy import select

from holdfast.bundles import readable
from holdfast.domain.complaint_callers import CallerDetails
from holdfast.domain.complaints import ComplaintOutcome
from holdfast.domain.notices import NoticeChannel
from holdfast.domain.record_types import CALLERS
from holdfast.domain.records import Role
from holdfast.server.storage import tables
from holdfast.services.complaints.intake import ComplaintInput, add_complaint
from holdfast.services.complaints.reading import read_complaint
from holdfast.services.devices import hand_over, own_work_export
from holdfast.services.office import people, webhooks
from holdfast.services.supervising import complaint_decisions as decisions
from holdfast.services.supervising import inspection_decisions, notices
from tests.support.commands import Terminal
from tests.support.folders import files_under
from tests.support.providers import RAIL

CALLER = CallerDetails(name="Zebedee Quillfeather", phone="555-867-0142", email="zq@marker.example")
REPLY = "Rang Quillfeather back"
MARKERS = (b"Quillfeather", b"867-0142", b"marker.example")
ALLEGATION = b"Rats in the flour"


def opened(data):
    """All that a file says, with archives unpacked and PDFs read."""
    if data.startswith(b"%PDF"):
        pages = pypdfium2.PdfDocument(data)
        return data + " ".join(page.get_textpage().get_text_range() for page in pages).encode()
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return b" ".join(opened(archive.read(name)) for name in archive.namelist())
    return data


def files_in(folder):
    return b" ".join(map(opened, files_under(folder).values()))


def decrypted_vault(person):
    with person.laptop.vault.engine.connect() as connection:
        run = connection.exec_driver_sql
        names = run("SELECT name FROM sqlite_master WHERE type = 'table'").scalars().all()
        rows = [tuple(row) for name in names for row in run(f'SELECT * FROM "{name}"')]
    return repr(rows).encode() + files_in(person.home.path)


def leaking(places):
    return sorted(name for name, data in places.items() if any(each in data for each in MARKERS))


def call(person, site):
    return add_complaint(person.laptop, ComplaintInput(ALLEGATION.decode(), site, caller=CALLER))


def test_the_caller_is_in_nothing_that_others_can_read(town, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    site, ines, sam = town.add_site("Corner Grill"), town.inspector, town.supervisor
    taker, staff = town.hire("Tom", Role.INSPECTOR), town.hire("Ivo", Role.IT, Role.ADMIN)
    # Nothing sends its messages, so they stay among the office's tables.
    webhooks.add_webhook(town.admin.laptop, "Portal", town.server.url)
    complaint = call(taker, site)
    taker.sync()
    sam.sync()
    visit = decisions.assign_visit(
        sam.laptop, decisions.delivered(sam.laptop, complaint), "general", "Ines"
    )
    ines.sync()
    ines.submit(visit, verdict="violation", findings=(RAIL,))
    ines.sync()
    sam.sync()
    inspection_decisions.approve(sam.laptop, visit)
    notices.prepare(sam.laptop, visit, NoticeChannel.PRINT, "")
    current = read_complaint(sam.laptop, complaint).complaint
    decisions.close(sam.laptop, current, ComplaintOutcome.FOUNDED, REPLY)
    for person in (ines, taker, staff, town.admin):
        person.sync()
    # Unsent, and beside a visit that a colleague takes over.
    call(taker, site)
    ada, tom, ivo = (Terminal(each.home.path, each.name) for each in (town.admin, taker, staff))
    draft = tom("inspections", "start", "--site", site, "--checklist", "general")["id"]
    hand_over.hand_over(taker.laptop, draft, ines.laptop)

    out = tmp_path / "out"
    out.mkdir()
    own_work_export.export_readable(taker.laptop, out / "taker.zip", by="Ivo")
    ending = read_complaint(sam.laptop, complaint).complaint.revision
    own_work_export.export_item(sam.laptop, ending, out / "ending.zip")
    ada("inspections", "report", visit, out / "report.pdf")
    ada("export", out / "records.xlsx")
    ada("export", out / "public.xlsx", "--public")
    tom("device", "diagnostics", out / "diagnostics.json")
    token = ada("tokens", "add", "Portal", "--scope", "read", "--scope", "write-sites")["token"]
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as client:
        routes = ("data/sites", "data/inspections", "data/visit-requests", "changes")
        replies = [client.get(f"{town.server.url}/api/v1/{each}") for each in routes]
    assert [each.is_success for each in replies] == [True, True, True, False]
    with town.server.office.database.reading() as connection:
        others = (each for each in tables.metadata.sorted_tables if each is not tables.callers)
        office = repr(
            [tuple(row) for t in others for row in connection.execute(select(t))]
        ).encode()
    too_long = tom.run("complaints", "add", "--site", site, "--text", "x", "--caller", REPLY * 30)
    assert too_long.status == 1
    places = {each.name: opened(each.read_bytes()) for each in out.iterdir()} | {
        "the inspector's vault": decrypted_vault(ines),
        "IT's vault": decrypted_vault(staff),
        "the taker's vault": decrypted_vault(taker),
        "the supervisor's vault": decrypted_vault(sam),
        "the taker's files": files_in(taker.home.path),
        "the office's other tables": office,
        "the office's notices and reports": files_in(town.folder / "office" / "files"),
        "tokens": b" ".join(each.content for each in replies),
        "audit": ivo.text("audit").encode(),
        "outbox": tom.text("outbox", "list").encode(),
        "error": repr(too_long).encode(),
        "log": caplog.text.encode(),
    }

    assert leaking(places) == ["the supervisor's vault", "the taker's vault"]
    assert all(places.values()) and b"inspection.approved" in office
    for name in ("the inspector's vault", "taker.zip", "the office's other tables"):
        assert ALLEGATION in places[name], name
    assert b"Corner Grill" in places["report.pdf"] and b"Corner Grill" in places["records.xlsx"]
    assert REPLY.encode() not in places["the taker's vault"]


@pytest.mark.parametrize("change", [{"roles": [Role.INSPECTOR]}, {"teams": ["South"]}])
def test_a_supervisor_who_loses_the_role_or_the_team_loses_the_caller(town, change):
    people.save_team(town.admin.laptop, "South")
    sam, _complaint = town.supervisor, call(town.admin, town.add_site("Corner Grill"))
    town.admin.sync()
    sam.sync()
    assert leaking({"before": decrypted_vault(sam)})
    people.change_person(town.admin.laptop, "Sam", **change)
    sam.sync()
    assert not leaking({"after": decrypted_vault(sam)})


def test_the_search_finds_the_caller_once_a_guard_is_taken_away(town, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(CALLERS), "redact", None)
    monkeypatch.setattr(readable, "without_confidential", lambda body: body)
    call(town.admin, town.add_site("Corner Grill"))
    town.admin.sync()
    own_work_export.export_readable(town.admin.laptop, file := tmp_path / "work.zip")
    places = {"export": opened(file.read_bytes()), "vault": decrypted_vault(town.inspector)}
    assert leaking(places) == ["export", "vault"]
