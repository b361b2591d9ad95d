"""The parts of the tour whose commands came with 0.2.0."""

import shlex
from datetime import timedelta

from tests.support.programs import ask_for_visits
from tests.support.street_maps import write_map
from tests.support.webhook_receiver import ReceivingServer


def _day(tour, days=0):
    return tour.town.time.now.astimezone().date() + timedelta(days=days)


def cite_and_map(tour):
    write_map(tour.folder / "streets.pmtiles")
    for line in (
        "codes import @code.csv --name Bylaws",
        "codes list",
        "codes search rail",
        "codes suggest 'loose rail'",
        "codes remove Bylaws",
        "codes add-starter",
        "checklists add-starter fire",
        "checklists download rails @published.csv",
        "map set @streets.pmtiles",
        "map remove",
    ):
        tour.ada(line)


def keep_the_register(tour):
    ada, ines = tour.ada, tour.ines
    ada("sites import @kiosks.csv")
    ada("sites columns")
    ada("imports undo " + ada("imports list")[0]["id"])
    ada("sites set-many 7 8 --set-district Quays --yes")
    imported = ada("sites show 9")["inspections"][0]["id"]
    ada(f"desk close-findings {imported} --reason Old")
    accepted, declined = (ines(f"sites correct {n} --risk Low --why Small")["id"] for n in (5, 6))
    tour.deliver()
    ada("sites corrections")
    ada(f"sites accept {accepted}")
    ada(f"sites decline {declined} --reason Large")


def work_a_day(tour):
    ada, ines = tour.ada, tour.ines
    shut, failed = tour.assign(4), tour.assign(2)
    for line in ("show", "order 2", "shortest", "sheet @route.pdf"):
        ines(f"today {line}")
    ines(f"inspections no-entry {shut} --reason out-of-business")
    order = ines(f"orders issue {failed} --kind closure --reason Sewage")["id"]
    ines(f"orders placard {order} @placard.pdf")
    tour.submit(failed, fail=True)
    tour.deliver()
    tour.earlier = shut
    for line in (
        "desk out-of-business",
        "orders list",
        f"orders lift {order} --reason Drained",
        f"inspections photos {tour.visit} @photos",
        f"inspections correct-time {shut} {_day(tour, -1)} 09:00 --sign Ada",
        f"inspections approve {failed}",
    ):
        ada(line)
    proof = ada(f"proofs accept {failed} @rail.png --finding 1 --from Operator")["id"]
    ada(f"proofs list {failed}")
    ada(f"proofs take-back {failed} {proof} --reason Elsewhere")


def take_complaints(tour):
    ada = tour.ada
    first = ada("complaints add --site 4 --text Rats --caller Zoe --phone 555-0100")["id"]
    second = ada("complaints add --address '4 Sidings Way' --text Mice")["id"]
    ada("sync")
    for line in (
        f"place {second} --site 4",
        f"set {second} --text Flies",
        f"join {second} --to {first}",
        f"reopen {second}",
        f"close {second} --outcome referred --reply Told",
        f"assign {first} --to Ines --checklist rails --due {_day(tour, 1)}",
        f"show {first}",
        "list",
    ):
        ada(f"complaints {line}")


def enforce(tour):
    ada = tour.ada
    for line in ("rule --failures 2", "set caution --kind warning", "remove caution", "show"):
        ada(f"ladder {line}")
    ada("cases flagged")
    ada("cases dismiss --site 3 --reason Sold")
    case = ada("cases open --site 4 --reason Rails")["id"]
    for verb, rest in (
        ("add-inspection", tour.earlier),
        ("step", "fine --amount 250"),
        ("letter", "--channel print"),
        ("paid", "--amount 50"),
        ("appeal", ""),
        ("appeal-outcome", "--outcome changed --amount 100"),
        ("waive", "--reason Hardship"),
        ("step", f"hearing --day {_day(tour)} --time 10:30 --place Hall"),
        ("heard", "--outcome upheld"),
    ):
        ada(f"cases {verb} {case} {rest}")
    note = ada(f"cases note {case} Rang")["event"]
    for verb, rest in (
        ("strike", f"{note} --reason Mistaken"),
        ("packet", "@packet.pdf"),
        ("close", "--reason Complied"),
        ("reopen", "--reason Relapsed"),
        ("show", ""),
    ):
        ada(f"cases {verb} {case} {rest}")
    ada("cases list")


def plan(tour):
    off = _day(tour, 7)
    for line in (
        f"days-off add {off} --for Ines",
        "days-off list",
        f"days-off remove {off} --for Ines",
        f"plan --month {_day(tour, 40):%Y-%m} --to Ines --checklist rails --dry-run",
        f"desk cover --for Ines --to Ada --until {off} --dry-run",
        f"figures --since {_day(tour, -30)} --until {_day(tour)}",
    ):
        tour.ada(line)


def publish(tour):
    ada = tour.ada
    for line in (
        "add --checklist rails",
        "examples",
        "show",
        "schedule --run weekly --format csv",
        "remove --checklist rails",
    ):
        ada(f"public {line}")
    ada("records start --site 2")
    item = shlex.quote(ada("records show --site 2")["items"][0]["id"])
    ada(f"records withhold --site 2 --item {item} --ground Privacy")
    ada("records save --site 2 @release.pdf")
    ada(f"records release --site 2 --item {item}")


def serve_programs(tour):
    ada = tour.ada
    with ReceivingServer() as receiver:
        receiver.secret = ada(f"webhooks add Licensing {receiver.url}")["secret"]
        for verb in ("test", "pause", "retry", "new-secret"):
            ada(f"webhooks {verb} Licensing")
        ada("webhooks list")
        ada("webhooks remove Licensing")
    ask_for_visits(tour.town.admin.laptop, *(ada(f"sites show {n}")["id"] for n in (5, 6)))
    ada("sync")
    assigned, declined = (each["id"] for each in ada("visit-requests list"))
    ada(f"visit-requests assign {assigned} --to Ines --checklist rails")
    ada(f"visit-requests decline {declined} --reason Unbuilt")


PARTS = (
    *(cite_and_map, keep_the_register, work_a_day, take_complaints),
    *(enforce, plan, publish, serve_programs),
)
