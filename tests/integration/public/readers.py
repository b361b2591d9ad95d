"""What someone outside the office does: reads the feed, and searches files."""

import csv
import io
import zipfile

import httpx


class Website:
    """Keeps a copy of the feed, as the manual tells a program to."""

    def __init__(self, url, token):
        self.url, self.headers = f"{url}/api/v1", {"Authorization": f"Bearer {token}"}
        self.held = {"sites": {}, "inspections": {}}
        self.cursors = dict.fromkeys(self.held, "")

    def get(self, path, **params):
        return httpx.get(self.url + path, headers=self.headers, params=params, timeout=120)

    def read(self, limit=500):
        """Returns the pages."""
        pages = []
        for name, held in self.held.items():
            more = True
            while more:
                reply = self.get(f"/data/{name}", after=self.cursors[name], limit=limit)
                pages.append(page := reply.raise_for_status().json())
                held.update({each["id"]: each for each in page[name]})
                for gone in page["removed"]:
                    held.pop(gone, None)
                self.cursors[name], more = page["cursor"], page["more"]
        return pages

    def names(self):
        self.read()
        return sorted(site["name"] for site in self.held["sites"].values())

    def findings(self):
        self.read()
        visits = self.held["inspections"].values()
        return sorted((f["title"], f["text"]) for v in visits for f in v["content"]["findings"])


def unpacked(data):
    """The bytes, and those of every file inside if they are a ZIP or a workbook."""
    yield data
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))


def found_in(data, markers):
    parts = [part.lower() for part in unpacked(data)]
    spelt = [(m, m.lower().encode(code)) for m in markers for code in ("utf-8", "utf-16-le")]
    return {marker for marker, sought in spelt if any(sought in part for part in parts)}


def lives_rows(path, part):
    with zipfile.ZipFile(path) as feed:
        return list(csv.DictReader(io.StringIO(feed.read(f"{part}.csv").decode(), newline="")))
