"""What must be true of the office and the laptops when the load test has ended."""

from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import func, select

from holdfast.domain.operations import OperationKind
from holdfast.domain.records import Inspection
from holdfast.server.office import Office
from holdfast.server.storage import tables
from load.laptops import Laptop, Run
from load.real_laptops import RealLaptop, WrittenWork


@dataclass
class Fleet:
    """All the inspectors' laptops, and the work that waited on them."""

    simulated: list[Laptop]
    real: list[RealLaptop] = field(default_factory=list)
    written_in_vaults: WrittenWork = field(default_factory=dict)
    photos: dict[str, bytes] = field(default_factory=dict)


def find_problems(folder: Path, run: Run, fleet: Fleet, reader: Laptop) -> list[str]:
    with Office.open(folder) as office, office.database.reading() as connection:
        records = connection.scalars(select(tables.inspections.c.record))
        held = {each.id: each for each in map(Inspection.model_validate_json, records)}
        theirs = tables.decisions.c.kind.in_((OperationKind.OPEN, OperationKind.SUBMIT))
        decided = {
            row.id: row.position
            for row in connection.execute(select(tables.decisions).where(theirs))
        }
        unfinished = connection.scalar(select(func.count()).select_from(tables.chunks))
        whole = [
            data
            for sha256, data in fleet.photos.items()
            if office.files.size(sha256) and office.files.read(sha256) == data
        ]
    written = {visit: work for each in fleet.simulated for visit, work in each.written.items()}
    written |= fleet.written_in_vaults
    found = {visit: ([s.id for s in each.steps], each.content) for visit, each in held.items()}
    receipts = {operation: receipt.position for operation, receipt in run.receipts.items()}
    district = {visit: held.get(visit) for visit in fleet.written_in_vaults}
    delivered = pulled = 0
    for laptop in fleet.real:
        is_delivered, its_receipts, cached = laptop.outcome()
        receipts |= its_receipts
        delivered += is_delivered
        pulled += cached == district
    print(
        f"{len(written):,} inspections written, {len(held):,} held, {len(reader.pulled):,} pulled"
    )
    print(
        f"{len(fleet.real):,} real laptops wrote {len(district):,} of them, with "
        f"{len(fleet.photos):,} photos; {len(whole):,} are held, {sum(map(len, whole)):,} bytes"
    )
    verdicts = {
        "The office does not hold each inspection once, as written.": found == written,
        "The receipts and the office's decisions differ.": receipts == decided,
        "Two decisions share a position.": len(set(decided.values())) == len(decided),
        "The laptop that pulled throughout differs from the office.": reader.pulled == held,
        "The office lacks a photo, or its bytes differ.": len(whole) == len(fleet.photos),
        "The office still keeps chunks of an upload.": not unfinished,
        "A real laptop has work that is not Delivered.": delivered == len(fleet.real),
        "A real laptop's cache differs from the office.": pulled == len(fleet.real),
        "The run was too short for laptops to meet both faults.": len(run.faults) > 1,
    }
    return [problem for problem, fine in verdicts.items() if not fine]
