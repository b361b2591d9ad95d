"""A real S3-compatible store: SeaweedFS, on loopback."""

import json
import os
import shutil
import subprocess
import time
import uuid

import httpx
import pytest

from tests.support.ports import reserved_port

PROGRAM = os.environ.get("HOLDFAST_TEST_SEAWEEDFS") or shutil.which("weed")
ACCESS_KEY, SECRET_KEY = "holdfast", "an-invented-secret"


def bucket_settings(endpoint, bucket="office", secret_key=SECRET_KEY):
    """For the end of an office.toml. Each call names a part of the bucket that is empty."""
    settings = {"endpoint": endpoint, "bucket": bucket, "prefix": uuid.uuid4().hex}
    settings |= {"access_key": ACCESS_KEY, "secret_key": secret_key}
    return "\n[s3]\n" + "".join(f'{name} = "{value}"\n' for name, value in settings.items())


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory):
    if not PROGRAM:
        pytest.skip("set HOLDFAST_TEST_SEAWEEDFS to SeaweedFS's weed program to test S3")
    folder = tmp_path_factory.mktemp("seaweedfs")
    keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    identity = {
        "name": "office",
        "credentials": keys,
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = {name: reserved_port() for name in names}
    command = [
        *(PROGRAM, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-dir=.", "-master.volumeSizeLimitMB=64", "-volume.max=20"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        give_up = time.monotonic() + 180
        while not _make_bucket(f"http://127.0.0.1:{ports['filer.port']}", endpoint):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < give_up, "SeaweedFS did not start"
            time.sleep(0.2)
        yield endpoint
    finally:
        process.kill()
        process.wait()


def _make_bucket(filer, endpoint):
    try:
        httpx.get(endpoint)
        return httpx.put(f"{filer}/buckets/office/ready", content=b"ready", timeout=30).is_success
    except httpx.TransportError:
        return False
