"""Reading orders as this person knows them: the cache, with their own work that it lacks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from holdfast.domain.content import InspectionContent
from holdfast.domain.errors import Refused
from holdfast.domain.inspection_numbers import with_number
from holdfast.domain.operations import RULES, OperationKind
from holdfast.domain.orders import Order, SiteRestriction, liftings_in, newest_first, statuses_of
from holdfast.domain.outbox import LIVE, OutboxEntry
from holdfast.domain.sites import Site
from holdfast.i18n import _
from holdfast.protocol.orders import ServeOrderPayload
from holdfast.services.laptop import Laptop
from holdfast.sync.operation_chain import content_of, payload_of
from holdfast.vault.vault import UnitOfWork

_SUBMISSIONS = [kind for kind, rule in RULES.items() if rule.held_if_refused]


@dataclass(frozen=True)
class OrderListRow:
    order: Order
    #: As the site is called today.
    site_name: str
    site_address: str
    #: The office has confirmed it.
    delivered: bool
    #: Its inspection is on this laptop.
    has_visit: bool


def site_statuses(work: UnitOfWork) -> dict[str, SiteRestriction]:
    """The status of each site that is under an order, by the site's id."""
    return statuses_of(standing_orders(work))


def read_site_statuses(laptop: Laptop) -> dict[str, SiteRestriction]:
    with laptop.read() as work:
        return site_statuses(work)


def standing_orders(work: UnitOfWork) -> list[Order]:
    """The newest first, as in every list here."""
    return [each for each in _with_own_work(work, work.orders.standing()) if each.stands]


def all_orders(work: UnitOfWork) -> list[Order]:
    return _with_own_work(work, work.orders.all())


def orders_at_site(work: UnitOfWork, site: str) -> list[Order]:
    site = surviving_site_id(work, site)
    return _with_own_work(work, work.orders.at_site(site), lambda each: each.site == site)


def orders_of_visit(work: UnitOfWork, inspection: str, content: InspectionContent) -> list[Order]:
    """Those served at it, and those of a visit whose content was moved to it."""
    named = {each.id for each in content.orders}
    cached = work.orders.of_inspection(inspection, named)
    return _with_own_work(work, cached, lambda o: o.inspection == inspection or o.id in named)


def find_order(work: UnitOfWork, id_or_number: str) -> Order:
    cached = work.orders.get(id_or_number)
    among = _with_own_work(work, [cached]) if cached else all_orders(work)
    orders = {each.id: each for each in among}
    found = [id_or_number] if id_or_number in orders else with_number(id_or_number, orders)
    if len(found) != 1:
        message = _("This laptop has no order {id}. Check the id, or sync first.")
        raise Refused("not-found", message.format(id=id_or_number))
    return orders[found[0]]


def list_orders(
    laptop: Laptop, *, site: str | None = None, standing: bool = False
) -> list[OrderListRow]:
    with laptop.read() as work:
        if site:
            orders = [each for each in orders_at_site(work, site) if each.stands or not standing]
        else:
            orders = standing_orders(work) if standing else all_orders(work)
        return order_rows(work, orders)


def order_rows(work: UnitOfWork, orders: list[Order]) -> list[OrderListRow]:
    waiting = {order.id for order, entry in own_orders(work) if entry.state in LIVE}
    sites = work.sites.by_ids(each.site for each in orders)
    visits = work.inspections.by_ids(each.inspection for each in orders)
    rows = []
    for order in orders:
        site = sites.get(order.site) or order.site_as_seen
        has_visit = order.inspection in visits or bool(work.drafts.as_stored(order.inspection))
        rows.append(
            OrderListRow(order, site.name, site.address, order.id not in waiting, has_visit)
        )
    return rows


def own_orders(work: UnitOfWork) -> list[tuple[Order, OutboxEntry]]:
    """Those in the outbox that the cache may not show yet."""
    found = []
    for entry in work.outbox.unpulled([OperationKind.SERVE_ORDER], work.facts.sync_state().cursor):
        new = payload_of(work, entry)
        assert isinstance(new, ServeOrderPayload) and entry.site
        order = Order(
            id=new.served.id,
            site=surviving_site_id(work, entry.site),
            team=new.team,
            inspection=new.inspection,
            served=new.served,
            site_as_seen=new.site_as_seen,
        )
        found.append((order, entry))
    return found


def _with_own_work(
    work: UnitOfWork, cached: Iterable[Order], wanted: Callable[[Order], bool] = lambda _o: True
) -> list[Order]:
    own = {order.id: order for order, _entry in own_orders(work) if wanted(order)}
    known = work.orders.by_ids(own) if own else {}
    orders = {key: each for key, each in own.items() if key not in known}
    orders |= {each.id: each for each in cached}
    if sites := {each.site for each in orders.values() if each.lifting is None}:
        cursor = work.facts.sync_state().cursor
        for entry in work.outbox.unpulled(_SUBMISSIONS, cursor, sites):
            content, at = content_of(work, entry), datetime.fromisoformat(entry.captured_at)
            if content is None or (entry.is_refused and not entry.held):
                continue
            for key, lifting in liftings_in(content, entry.item, at):
                if key in orders and orders[key].lifting is None:
                    orders[key] = orders[key].replace(lifting=lifting)
    return newest_first(orders.values())


def surviving_site_id(work: UnitOfWork, site_id: str) -> str:
    site: Site | None = work.sites.get(site_id)
    return surviving_site_id(work, site.merged_into) if site and site.merged_into else site_id
