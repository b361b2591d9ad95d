"""The manual's example program keeps its table in step with a real office."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from holdfast.domain.served_orders import OrderTerms
from holdfast.server.office import Office
from holdfast.server.webhooks.store import count_waiting
from holdfast.server.webhooks.worker import due_webhooks, send_next
from holdfast.services.inspecting.serving_orders import serve_order
from tests.support.commands import Terminal
from tests.support.ports import reserved_port
from tests.support.proxy.fault_proxy import FaultProxy
from tests.support.webhook_receiver import ReceivingServer

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "licensing.py"
CHECKLIST = "question,points\nClean,3\nCold,1\n"


def test_across_a_lost_reply_a_receiver_that_is_down_and_a_restore(town, tmp_path):
    ada, link = Terminal(town.admin.home.path, "Ada"), FaultProxy(town.server.url)
    town.closing.enter_context(link)
    port = reserved_port()
    secret = ada("webhooks", "add", "Licensing", f"http://127.0.0.1:{port}/")["secret"]
    witness = town.closing.enter_context(ReceivingServer())
    witness.secret = ada("webhooks", "add", "Witness", witness.url)["secret"]

    def new_token():
        return ada("tokens", "add", "Licensing", "--scope", "write-sites", "--scope", "read")[
            "token"
        ]

    def sql(statement):
        with closing(sqlite3.connect(tmp_path / "licences.db")) as database, database:
            return database.execute(statement).fetchall()

    def results():
        return sql("SELECT number, visit, verdict, score, status FROM licences ORDER BY number")

    def deliver():
        for key in due_webhooks(town.server.office):
            while send_next(town.server.office, key):
                pass
        state = ada("webhooks", "list")[0]
        return state["waiting"], state["failure"] and state["failure"]["cause"]

    @contextmanager
    def running(token):
        given = {"OFFICE_URL": link.url, "OFFICE_TOKEN": token, "WEBHOOK_SECRET": secret}
        given |= {"PORT": str(port), "NO_PROXY": "127.0.0.1"}
        with subprocess.Popen(
            [sys.executable, EXAMPLE],
            cwd=tmp_path,
            env=os.environ | given,
            stdout=subprocess.PIPE,
            text=True,
        ) as program:
            try:
                said = []
                for line in program.stdout:
                    said.append(line.strip())
                    if "n step" in line:
                        break
                yield said
            finally:
                program.kill()

    sql("CREATE TABLE licences (number PRIMARY KEY, name, address, visit, verdict, score, status)")
    sql("INSERT INTO licences (number, name, address) VALUES ('1', 'Mill Bakery', '2 Mill Lane')")
    (tmp_path / "scored.csv").write_text(CHECKLIST)
    form = ada("checklists", "publish", tmp_path / "scored.csv", "--public")["id"]
    token = new_token()
    link.lose_next_reply(path="/api/v1/data/operations")
    with running(token) as said:
        assert said == [
            "site.add licence-1 already-accepted",
            "visit.request licence-1 accepted",
            "In step.",
        ]
        ada("sync")
        (request,) = ada("visit-requests", "list")
        assigning = ("visit-requests", "assign", request["id"], "--to", "Ada", "--checklist", form)
        visit = ada(*assigning)["inspection"]
        assert deliver() == (0, None)
        assert results() == [("1", "assigned", None, None, None)]

        town.admin.sync()
        serve_order(town.admin.laptop, visit, OrderTerms(kind="closure", reason="Sewage"))
        town.admin.sync()
        assert deliver() == (0, None)
        assert results() == [("1", "assigned", None, None, "closed")]
    ada("server", "backup", town.folder / "office", tmp_path / "backup")

    ada(
        "inspections",
        "edit",
        visit,
        "--answer",
        "clean=yes",
        "--answer",
        "cold=no",
        "--verdict",
        "violation",
    )
    ada("inspections", "submit", visit, "--sign", "Ada")
    ada("sync")
    ada("inspections", "approve", visit)
    (order,) = ada("orders", "list")
    ada("orders", "lift", order["id"], "--reason", "Mended")
    assert deliver() == (2, "unreachable")
    sql("UPDATE licences SET name = 'Mill Café'")
    sql("INSERT INTO licences (number, name, address) VALUES ('2', 'Quay Grill', '1 Quay')")
    with running(token):
        sql("UPDATE licences SET score = NULL")
        ada("webhooks", "retry", "Licensing")
        assert deliver() == (0, None)
        # Three points of four.
        assert results() == [
            ("1", "assigned", "violation", 75, None),
            ("2", "waiting", *[None] * 3),
        ]
    public = {"Authorization": f"Bearer {ada('tokens', 'add', 'Website')['token']}"}
    page = httpx.get(f"{link.url}/api/v1/data/inspections", headers=public, trust_env=False).json()
    assert [each["score"] for each in page["inspections"]] == [75]
    assert [each for each in witness.told() if not each[0].startswith("site")] == [
        ("visit_request.changed", "licence-1"),
        ("order.served", order["id"]),
        ("inspection.approved", visit),
        ("order.lifted", order["id"]),
    ]

    secret = ada("webhooks", "new-secret", "Licensing")["secret"]
    key = shutil.copy(town.recovery_key, tmp_path / "key.txt")
    # The laptop that did the lost work would send it again.
    ada = Terminal(tmp_path / "another laptop", "Ada")
    restoring = ("server", "restore", town.folder / "office", tmp_path / "backup")
    town.restart_server(lambda: ada(*restoring, "--recovery-key", key))
    link.retarget(town.server.url)
    ada("login", town.server.url)
    ada("users", "confirm")
    before = len(witness.tries)
    with running(token):
        assert deliver() == (1, "refused"), "The restore revoked its token"
    with running(new_token()):
        ada("webhooks", "retry", "Licensing")
        assert deliver() == (0, None)
    assert results() == [("1", "assigned", None, None, "closed"), ("2", "waiting", *[None] * 3)]
    ada("sync")
    assert sorted(each["name"] for each in ada("sites", "list")) == ["Mill Café", "Quay Grill"]
    ada("visit-requests", "decline", "licence-2", "--reason", "Not built yet")
    assert witness.told()[before] == ("office.restored",)
    assert len({each["id"] for each in witness.tries}) == len(witness.tries)
    assert "Licensing (token)" in {each["who"] for each in ada("audit")}

    ada("server", "restore", tmp_path / "drill", tmp_path / "backup", "--recovery-key", key)
    with Office.open(tmp_path / "drill") as drill, drill.database.reading() as connection:
        assert list(count_waiting(connection).values()) == [1, 1]
        assert due_webhooks(drill) == set(), "A drill reaches no receiver"
