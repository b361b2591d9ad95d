"""The sites on a map, which a button shows in place of a list."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.ui import errors, icons
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button, relabel
from holdfast.ui.widgets.layouts import column

if TYPE_CHECKING:
    from holdfast.services.site_pins import SitePins
    from holdfast.ui.maps.panel import MapPanel

_TOPICS = (ChangeTopic.SITES, ChangeTopic.INSPECTIONS, ChangeTopic.ORDERS, ChangeTopic.OUTBOX)


class SitesMapView(QWidget):
    """Hidden until ``button`` is pressed; only then is the map's code loaded.

    With ``site``, it opens on that site, among its neighbours.
    """

    def __init__(self, context: ScreenContext, in_place_of: QWidget, site: str = "") -> None:
        super().__init__()
        self._context, self._list, self._site = context, in_place_of, site
        self.panel: MapPanel | None = None
        self._search = ""
        self._among: tuple[str | None, str | None] = None, None
        self._shown_search: str | None = None
        self._reading = self._read_again = False
        self.button = button(_("Map"), self._swap, icon="map-outline")
        self._state = labels.muted(_("Placing the sites…"))
        self._body = column(self._state, on=self)
        self.hide()
        AutoReloader(self, context.worker, _TOPICS, self._load)

    def search(self, text: str) -> None:
        self._search = text
        if self.isVisible():
            self._load()

    def narrow(self, district: str | None, risk: str | None) -> None:
        self._among = district, risk
        self._shown_search = None
        self.search(self._search)

    def _swap(self) -> None:
        showing = self.isHidden()
        if self.panel is None:
            from holdfast.ui.maps.panel import MapPanel

            self.panel = MapPanel(self._context, _("Map of sites"))
            self.panel.opened.connect(self._open)
            self._body.addWidget(self.panel, 1)
        self._list.setVisible(not showing)
        self.setVisible(showing)
        relabel(self.button, _("List") if showing else _("Map"))
        self.button.setIcon(icons.icon("format-list-bulleted" if showing else "map-outline"))
        if showing:
            self.panel.setFocus()

    def _open(self, site: str) -> None:
        if site == self._site:
            self._swap()
        else:
            self._context.go.site(site)

    def _load(self) -> None:
        """One reading at a time, on a thread of its own, so that no saving waits for it."""
        self._read_again = self._reading
        if not self._reading:
            self._reading, search, laptop = True, self._search, self._context.laptop
            self._context.worker.run_long_call(
                partial(_read, laptop, search, *self._among),
                then=partial(self._show, search),
                owner=self,
                failed=self._fail,
                is_read=True,
            )

    def _fail(self, refused: Refused) -> None:
        self._reading = False
        errors.present(refused, self)

    def _show(self, search: str, found: "SitePins") -> None:
        assert self.panel
        first, refit = self._shown_search is None, search != self._shown_search
        self._reading, self._shown_search = False, search
        unplaced = 0 if self._site else found.unplaced
        self.panel.show_index(found.index, unplaced=unplaced, refit=refit)
        if first and self._site:
            self.panel.close_in_on(self._site)
        nothing = _("No site matches “{text}”").format(text=search) if search else _("No sites yet")
        nothing = nothing if self._among == (None, None) else _("No site matches")
        labels.show_text(self._state, "" if found.index.pins or found.unplaced else nothing)
        if self._read_again:
            self._load()


def _read(laptop: Laptop, search: str, district: str | None, risk: str | None) -> "SitePins":
    from holdfast.services.site_pins import read_site_pins

    return read_site_pins(laptop, search, district, risk)
