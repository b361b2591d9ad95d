"""A slow job cannot forget its progress and Cancel."""

import ast
from pathlib import Path

import holdfast

UI = Path(holdfast.__file__).parent / "ui"
#: How many jobs of each file only fill in a part of a screen, which can be left meanwhile.
NOBODY_WAITS = {
    "camera/scan_dialog.py": 2,
    "desk/figures.py": 1,
    "device/vault_settings.py": 1,
    "maps/panel.py": 1,
    "notices/queue.py": 1,
    "notices/screen.py": 1,
    "office/audit.py": 1,
    "office/checklist_columns.py": 1,
    "office/code_import.py": 1,
    "office/devices.py": 1,
    "office/import_dialog.py": 2,
    "office/import_runs.py": 1,
    "office/people_after_restore.py": 1,
    "office/public_export_schedule.py": 1,
    "office/settings.py": 1,
    "office/site_bulk_dialogs.py": 1,
    "office/sites.py": 1,
    "office/webhooks.py": 1,
    "orders/placard_dialog.py": 2,
    "photos/strip.py": 1,
    "records_requests/item_view.py": 1,
    "reports/page_view.py": 1,
    "reports/preview.py": 1,
    "site_fields/form.py": 1,
    "sites/map_view.py": 1,
}


def is_uncovered(call):
    """Whether it starts a job for a widget, with no title and no form that waits for it."""
    given = {each.arg: ast.unparse(each.value) for each in call.keywords}
    titled = len(call.args) > 1 or given.keys() & {"title", "title_if_slow"}
    starts_job = getattr(call.func, "attr", "") in ("run_long", "run_long_call")
    return starts_job and not titled and given.get("owner") not in (None, "dialog")


def test_every_job_that_a_person_waits_for_has_a_progress_dialog():
    forgotten = []
    for path in UI.rglob("*.py"):
        name, source = path.relative_to(UI).as_posix(), path.read_text(encoding="utf-8")
        nodes = ast.walk(ast.parse(source)) if ".run_" in source else ()
        lines = [each.lineno for each in nodes if isinstance(each, ast.Call) and is_uncovered(each)]
        if len(lines) > NOBODY_WAITS.get(name, 0):
            forgotten.append((name, lines))
    assert not forgotten, "Give the job a title or title_if_slow, or list it in NOBODY_WAITS."
