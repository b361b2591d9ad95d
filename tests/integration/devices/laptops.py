"""Shells on the town's laptops, and some unsent work to look after."""

import io
import random

from PIL import Image
from PySide6.QtWidgets import QTabBar

from holdfast.services.inspecting import photos_and_comments
from tests.support.commands import Terminal


def shell(person, user=None, **passwords):
    """At this person's laptop. Their vault is closed first, as between two commands."""
    person.laptop.close()
    return Terminal(person.home.path, person.name if user is None else user, **passwords)


def picture(seed=0, side=96):
    file = io.BytesIO()
    noise = random.Random(seed).randbytes(side * side)
    Image.frombytes("L", (side, side), noise).save(file, "JPEG")
    return file.getvalue()


def leave_work(town, side=96):
    """Ines gets a submission that is queued, and a draft with a photo. Returns all three."""
    ines = town.inspector
    submitted, draft = town.assign("North Depot"), town.assign("Lakeview Bakery")
    ines.submit(submitted, notes="Loose rail")
    ines.edit(draft, notes="Mice in the store", verdict="violation")
    photo = photos_and_comments.store_photo(ines.laptop, picture(side=side))
    photos_and_comments.attach_photos(ines.laptop, draft, [photo])
    ines.laptop.vault.update_label()
    return submitted, draft, photo.sha256


def users(terminal):
    return [each["user"] for each in terminal("device", "list")]


def revisions(town, inspection):
    """The name of each one's author, as the office has them."""
    admin = Terminal(town.admin.home.path, "Ada")
    admin("sync")
    shown = admin("inspections", "show", inspection, "--confirmed")
    return [each["author"] for each in shown["revisions"]]


def open_tab(window, name):
    bar = window.find(QTabBar)
    place = window.wait(lambda: [n for n in range(bar.count()) if name in bar.tabText(n)], name)
    window.open_tab(bar, place[0])
