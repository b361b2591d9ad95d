"""Installs PouchDB, RxDB and CouchDB, and runs them with the settings that they ship with."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Final

import httpx
from bootstrap import ROOT

from benchmarking.ours import link_to
from benchmarking.town import require

TOOLS: Final = ROOT / "build" / "benchmark"
_PACKAGES: Final = {"pouchdb": {"pouchdb-node": 9}, "rxdb": {"rxjs": 7, "rxdb": 17}}
_LOGIN: Final = "admin:benchmark"
_SETTINGS: Final = """
[couchdb]
single_node = true
database_dir = {folder}
view_index_dir = {folder}
[chttpd]
bind_address = 127.0.0.1
port = {port}
[admins]
admin = benchmark
[log]
level = error
"""


def _install(made: Path, *command: str | Path) -> None:
    if made.exists():
        return
    if not shutil.which(command[0]):
        sys.exit(f"The race needs {command[0]} to fetch the peer. Install it, then try again.")
    subprocess.run(command, check=True, stdout=sys.stderr)


class Peer:
    def __init__(self, address: str) -> None:
        self._address = address

    def replicate(
        self, client: str, work: str, documents: Path, count: int, batch: int, *, slow: bool = False
    ) -> float:
        """Seconds for ``pouchdb`` or ``rxdb`` to ``push`` or ``pull``."""
        if work == "push":
            self._empty_database()
        with link_to(self._address, slow=slow) as address:
            result = self._node(client, work, address, batch, documents)
        require(result["count"] == count, f"the peer holds {result['count']} documents")
        return result["seconds"]

    def load(self, documents: Path) -> None:
        self._empty_database()
        self._node("pouchdb", "load", self._address, 0, documents)

    def attachment_bytes(self) -> int:
        reply = httpx.get(f"{_database(self._address)}/_all_docs?include_docs=true", timeout=60)
        held = (row["doc"].get("_attachments", {}) for row in reply.json()["rows"])
        return sum(each["length"] for attachments in held for each in attachments.values())

    def _empty_database(self) -> None:
        httpx.delete(_database(self._address), timeout=60)
        httpx.put(_database(self._address), timeout=60).raise_for_status()

    def _node(
        self, client: str, work: str, address: str, batch: int, documents: Path
    ) -> dict[str, Any]:
        script = Path(__file__).with_name(f"{client}_peer.js")
        for package, version in _PACKAGES[client].items():
            install = ("npm", "install", "--silent", "--prefix", TOOLS, f"{package}@{version}")
            _install(TOOLS / "node_modules" / package, *install)
        with tempfile.TemporaryDirectory(dir=documents.parent) as local:
            command = ["node", script, work, _database(address), local, str(batch), documents]
            environment = os.environ | {"NODE_PATH": str(TOOLS / "node_modules")}
            return json.loads(subprocess.check_output(command, env=environment))


def _database(address: str) -> str:
    return f"{address.replace('//', f'//{_LOGIN}@')}/records"


@contextmanager
def running_peer(folder: Path) -> Iterator[Peer]:
    conda = TOOLS / "couchdb"
    couchdb = conda / "lib" / "couchdb"
    _install(couchdb, "micromamba", "create", "-qy", "-p", conda, "-c", "conda-forge", "couchdb=3")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder.mkdir()
    (folder / "local.ini").write_text(_SETTINGS.format(folder=folder, port=port))
    # With no node name, Erlang opens no port for other nodes and leaves no daemon behind.
    shipped = (couchdb / "etc" / "vm.args").read_text().splitlines()
    (folder / "vm.args").write_text("\n".join(a for a in shipped if not a.startswith("-name")))
    environment = os.environ | {
        "COUCHDB_INI_FILES": f"{couchdb / 'etc' / 'default.ini'} {folder / 'local.ini'}",
        "COUCHDB_ARGS_FILE": str(folder / "vm.args"),
    }
    address, log = f"http://127.0.0.1:{port}", folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [couchdb / "bin" / "couchdb"], env=environment, stdout=output, stderr=output
        ) as server,
    ):
        try:
            while not _is_up(address):
                require(server.poll() is None, f"CouchDB did not start: {log.read_text()}")
                time.sleep(0.2)
            yield Peer(address)
        finally:
            server.terminate()


def _is_up(address: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{address}/_up").is_success
    return False
