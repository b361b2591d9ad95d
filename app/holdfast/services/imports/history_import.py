"""Importing past inspections, and the sites that the office lacks for them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, product
from pathlib import Path

from holdfast.domain import limits
from holdfast.domain.content import VERDICT_NAMES
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.sites import Site, SiteDetails
from holdfast.domain.values import clean_text
from holdfast.i18n import _, local_date
from holdfast.protocol import operations as payloads
from holdfast.protocol.office import IDS_A_REQUEST, IdList
from holdfast.services.directory import read_directory
from holdfast.services.enqueue import NewOperation
from holdfast.services.imports.bulk import Report, importing, in_parts, reading, send_parts, silent
from holdfast.services.imports.import_summary import (
    SAMPLE_ROWS,
    ImportSummary,
    SkippedRowSummary,
    TableSummary,
)
from holdfast.services.imports.site_import import office_sites, place_sites
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import raise_first, send_acts
from holdfast.spreadsheets.cells import stable_key
from holdfast.spreadsheets.history import FIELDS, HistoryImport, PastInspection, read_history
from holdfast.spreadsheets.mapping import ImportMapping
from holdfast.spreadsheets.site_matching import match_sites, survivor
from holdfast.spreadsheets.site_rows import ImportedSite
from holdfast.sync.rounds import Syncer
from holdfast.time_zones import office_zone

__all__ = ["FIELDS", "import_history", "send_marks"]

_ROOM_FOR_THE_ENVELOPE = 4096


def import_history(
    laptop: Laptop,
    paths: Sequence[Path],
    mapping: ImportMapping | None = None,
    *,
    team: str = "",
    public: bool | None = None,
    dry_run: bool = False,
    report: Report = silent,
) -> ImportSummary:
    """Sites that the office has stay as they are: an old inspection is no news about them.

    If ``public`` is given, it also marks those that an earlier run imported. Otherwise they stay as
    they are, and new ones are public only if they come from a LIVES feed.
    """
    zone = office_zone(read_directory(laptop).settings)
    read = read_history(paths, mapping, reading(report), zone)
    with importing(laptop, OperationKind.IMPORT_HISTORY) as syncer:
        known = office_sites(syncer, report)
        plan = match_sites(read, known.values())
        placed = place_sites(laptop, read_directory(laptop), plan.new, (), team)
        site_ids = plan.ids | {s.key: p.id for s, p in zip(plan.new, placed.sites, strict=True)}
        new, earlier = _new_and_earlier(laptop, syncer, read, site_ids, known)
        marked = read.is_lives if public is None else public
        source = clean_text(", ".join(path.name for path in paths))[:500]
        history = partial(payloads.HistoryImportPayload, source=source, public=marked)
        if not dry_run:
            placed.send(laptop, syncer, report)
            parts = (
                (NewOperation(OperationKind.IMPORT_HISTORY, history(inspections=part)), len(part))
                for part in in_parts(new)
            )
            sending = _("Sending inspections…")
            send_parts(laptop, syncer, parts, lambda done: report(done, len(new), sending))
            if public is not None:
                send_marks(laptop, syncer, earlier, public=public)
            report(0, 0, _("Bringing this laptop up to date…"))
    names = {site.key: site.facts.name for site in read.sites}
    return ImportSummary(
        counts={
            "rows": read.rows,
            "sites": len(read.sites),
            "inspections": len(read.inspections),
            "findings": read.findings,
            "created": len(new),
            "unchanged": len(read.inspections) - len(new),
            "sites_created": len(plan.new),
            "imported": read.imported,
            "folded": read.folded,
        },
        tables=[TableSummary(f.file, f.rows, f.columns, f.available_columns) for f in read.files],
        skipped=[SkippedRowSummary(*row) for row in read.skipped],
        warnings=[*read.warnings, *plan.about_new],
        new_teams=placed.new_teams,
        sample=[
            (_("Site"), _("Date"), _("Result"), _("Verdict"), _("Findings")),
            *(_sampled(past, names[past.site]) for past in read.inspections[-SAMPLE_ROWS:]),
        ],
        results=read.results,
        public=marked,
        accounts=read.accounts,
    )


def send_marks(laptop: Laptop, syncer: Syncer, ids: Sequence[str], *, public: bool) -> None:
    """Mark imported inspections public or private, inside ``live_link``."""
    most = payloads.IMPORT_RECORDS
    lots = (tuple(ids[start : start + most]) for start in range(0, len(ids), most))
    marks = (payloads.HistoryMarkPayload(inspections=lot, public=public) for lot in lots)
    raise_first(
        send_acts(
            laptop,
            syncer,
            (NewOperation(OperationKind.MARK_HISTORY, m) for m in marks),
            at_a_time=4,
        )
    )


def _sampled(past: PastInspection, site: str) -> tuple[str, ...]:
    verdict = _(VERDICT_NAMES[past.verdict]) if past.verdict else ""
    return site, str(past.date), past.result or past.score, verdict, str(len(past.findings))


def _as_sent(
    past: PastInspection, id: str, site: str, facts: SiteDetails
) -> payloads.PastInspectionPayload:
    content = past.content.replace(site=past.site_if_different(facts))
    if len(content.to_json().encode()) > limits.OPERATION_BYTES - _ROOM_FOR_THE_ENVELOPE:
        message = _("Nothing was imported: an inspection on {date} is over the limit of 2 MB.")
        raise Refused("too-large", message.format(date=local_date(past.date)))
    return payloads.PastInspectionPayload(id=id, site=site, content=content, purpose=past.purpose)


def _new_and_earlier(
    laptop: Laptop,
    syncer: Syncer,
    read: HistoryImport,
    site_ids: Mapping[str, str],
    known: Mapping[str, Site],
) -> tuple[list[payloads.PastInspectionPayload], list[str]]:
    """What the office lacks, and the ids of those that an earlier run imported."""
    homes = _homes(read.sites, site_ids, known)
    ids = [[stable_key(past.key, *home) for home in homes[past.site]] for past in read.inspections]
    at_known = compress(ids, (site_ids[past.site] in known for past in read.inspections))
    held = set(_held_among(syncer, [each for some in at_known for each in some]))
    # Holdfast's own exports give an inspection's id as its number.
    with laptop.read() as work:
        own = work.inspections.by_ids({past.number for past in read.inspections if past.number})
    # Sites that were merged can each have an inspection with one key, so an id is taken only once.
    taken: set[str] = set()
    new = []
    in_file = {site.key: site.facts for site in read.sites}
    for past, possible in zip(read.inspections, ids, strict=True):
        site = site_ids[past.site]
        free = [each for each in possible if each not in taken]
        chosen = next((each for each in free if each in held), free[0])
        taken.add(chosen)
        if chosen not in held and not (past.number in own and own[past.number].site == site):
            new.append(_as_sent(past, chosen, site, known.get(site) or in_file[past.site]))
    return new, sorted(taken & held)


def _homes(
    sites: Sequence[ImportedSite], site_ids: Mapping[str, str], known: Mapping[str, Site]
) -> dict[str, list[tuple[str, str]]]:
    """The site's id and reference under which its inspections are filed, then any earlier ones.

    Two registers may share numbers and days, so both are part of an inspection's id. An earlier
    run may have had no reference, the one that this file lacks, or a site that has since been
    merged into this one.
    """
    merged = defaultdict(list)
    for each in known.values():
        if each.merged_into:
            merged[survivor(each, known).id].append(each.id)
    homes = {}
    for site in sites:
        kept, reference = site_ids[site.key], _compared(site.facts.reference)
        ids = [kept, *merged[kept]]
        found = list(product(ids, [reference, ""]))
        if not reference:
            found += [(id, _compared(known[id].reference)) for id in ids if id in known]
        homes[site.key] = list(dict.fromkeys(found))
    return homes


def _compared(reference: str) -> str:
    return reference.casefold().lstrip("0")


def _held_among(syncer: Syncer, ids: Sequence[str]) -> Iterator[str]:
    session = syncer.session
    for start in range(0, len(ids), IDS_A_REQUEST):
        asked = IdList(ids=tuple(ids[start : start + IDS_A_REQUEST]))
        yield from session.link.ask(IdList, "POST", "/imported", session.credentials(), asked).ids
