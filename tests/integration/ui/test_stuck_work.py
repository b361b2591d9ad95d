"""Work that a restore or a passing refusal left stuck reaches the office by clicks."""

from holdfast.domain.records import Role
from holdfast.services.inspecting import drafting, photos_and_comments
from holdfast.services.joining import sign_in
from holdfast.services.office import people
from holdfast.services.supervising import inspection_decisions
from tests.support.window import unlock

DEPOT = "North Depot"
OTHER = "another long password"


def test_work_on_a_lost_site_and_assignment_is_sent_again(town, open_window):
    ines = town.inspector
    town.back_up()
    inspection = town.assign(DEPOT)
    ines.submit(inspection, notes="Loose rail")
    town.put_back()
    window = open_window(ines)
    window.go("Review what changed")
    window.sees("does not have this site")
    window.press(DEPOT, "Send again")
    window.click("Send again")
    window.go("Delivered")
    window.sees("It awaits approval.")

    assert town.record(inspection).content.notes == "Loose rail"


def test_dismissing_a_withdrawal_that_came_too_late_keeps_the_draft(town, open_window):
    ines, inspection = town.inspector, town.assign(DEPOT)
    ines.submit(inspection, notes="Loose rail")
    photos_and_comments.add_evidence(ines.laptop, inspection, "Wrong site")
    ines.sync()
    town.admin.sync()
    inspection_decisions.approve(town.admin.laptop, inspection)
    (comment,) = photos_and_comments.read_evidence(ines.laptop, inspection)
    photos_and_comments.withdraw_evidence(ines.laptop, inspection, comment.id)
    ines.edit(inspection, notes="Loose rail, and mice")
    window = open_window(ines)
    window.go("Review what changed")
    window.sees("was not done")
    window.press(DEPOT, "Discard")
    window.sees("Any other work of yours")
    window.click("Discard")
    window.wait(lambda: not window.count("Review what changed"), "the discarding")

    assert ines.content(inspection).notes == "Loose rail, and mice"


def test_the_vault_of_an_earlier_account_is_unlocked_and_joins_the_new_one(town, launch):
    site = town.add_site(DEPOT)
    town.back_up()
    ines = town.inspector
    inspection = drafting.start_inspection(ines.laptop, site, "general")
    ines.submit(inspection, notes="Loose rail")
    ines.laptop.close()
    town.put_back()
    people.add_person(town.admin.laptop, "Ines", OTHER, [Role.INSPECTOR])
    town.server.take_passwords_as_own()
    sign_in.sign_in(ines.home, ines.link.url, "Ines", OTHER).close()

    window = launch(ines.home)
    unlock(window, "Earlier account")
    window.go("Sign in to continue")
    window.press(DEPOT, "Sign in")
    window.type("Password", OTHER)
    window.keys("Return")
    window.wait(lambda: not window.count("Sign in to continue"), "the sign-in")
    window.go("Delivered")
    window.sees("It awaits approval.")

    assert town.record(inspection).content.notes == "Loose rail"
    assert len(ines.home.folders()) == 1
