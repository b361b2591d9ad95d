"""The review's window where answers decide about findings, or the result cannot be signed."""

import threading

from PySide6.QtWidgets import QTabBar

from holdfast.domain.content import Verdict
from holdfast.ui.review.field_card import MergeFieldCard
from tests.integration.ui.test_review import can_sign, chosen, result, review_in, revise, sign
from tests.support import disputes

RODENTS = "No rodents are present"


def test_an_answer_and_its_finding_are_one_choice(town, open_window):
    inspection, _finding = disputes.finding_against_compliant(town)
    window = review_in(open_window, town.inspector, inspection)
    finding = f"Finding “Not met: {RODENTS}”"

    window.sees("1 choice left", f"also decides whether these stay: {finding}", "Not decided yet")
    assert (chosen(window), can_sign(window)) == ([], False)
    window.click(f"{RODENTS}: Office")
    window.sees(f"Left out, because of “{RODENTS}”")
    window.click(f"{finding}: Yours")
    assert chosen(window) == [f"{RODENTS}: Yours", f"{finding}: Yours"]
    sign(window)
    town.inspector.sync()

    (delivered,) = town.record(inspection).content.findings
    assert (delivered.text, len(delivered.photos)) == ("Droppings by the oven", 1)


def test_a_supervisor_mends_a_pass_that_the_merge_gave_an_imminent_hazard(town, open_window):
    inspection = disputes.hazard_against_pass(town)
    window = review_in(open_window, town.supervisor, inspection)

    window.sees("1 thing to mend", "cannot pass")
    assert not can_sign(window)
    window.choose("Verdict: Your own", "Conditional")
    window.sees("Give a reason for it")
    window.type("Reason for the verdict: Result", "The gas is shut off")
    window.sees("Ready to sign")
    sign(window, told="Settled")

    content = town.record(inspection).content
    assert (content.verdict, content.verdict_reason) == (Verdict.CONDITIONAL, "The gas is shut off")


def test_a_supervisor_answers_what_only_the_merged_result_asks(town, open_window):
    inspection = disputes.newly_required(town)
    window = review_in(open_window, town.supervisor, inspection)

    window.sees("2 things to mend")
    window.type("Doors: Your own", "2")
    window.keys("Return")
    window.sees("1 thing to mend")
    window.choose("Two exits are clear: Your own", "Compliant")
    window.sees("Ready to sign")
    sign(window, told="Settled")

    answers = town.record(inspection).content.answers
    assert answers == {"men": "6", "women": "6", "doors": "2", "exits": "compliant"}


def test_notes_that_are_too_long_together_are_shown_whole_to_be_shortened(town, open_window):
    base, mine, theirs = disputes.LONG_NOTES
    inspection = disputes.dispute(town, {"notes": mine}, {"notes": theirs}, base={"notes": base})
    window = review_in(open_window, town.inspector, inspection)

    window.sees("20,024 characters over the limit")
    assert result(window, "Notes") == mine + theirs.removeprefix(base)
    assert not can_sign(window)
    window.find(MergeFieldCard, "Notes").editor.setPlainText(result(window, "Notes")[30_000:])
    window.sees("Ready to sign")
    sign(window)
    town.inspector.sync()

    assert town.record(inspection).content.notes == (mine + theirs.removeprefix(base))[30_000:]


def test_differences_never_show_one_pair_of_versions_under_the_names_of_another(town, open_window):
    sam, inspection = town.supervisor, town.assign("Diner", notes="Rail")
    revise(sam, inspection, notes="Step")
    revise(sam, inspection, office_notes="Dog")
    window = open_window(sam, sending=False)
    window.navigator.record(inspection)
    tabs = window.find(QTabBar, "Parts of the record")
    window.open_tab(tabs, 2)
    window.sees("Office-only notes")
    window.open_tab(tabs, 1)

    busy = threading.Event()
    window.screen._context.worker.run(busy.wait)
    try:
        window.screen._compare(town.record(inspection).revisions[1].id)
        assert "Office-only notes" not in window.text()
    finally:
        busy.set()
    window.sees("Step")
