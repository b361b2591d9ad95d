"""Freeze this version's formats in tests/system/releases/VERSION.

See docs/contributing/releasing.md.
"""

import argparse
import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import pytest  # noqa: E402

from holdfast.domain.outbox import OutboxState  # noqa: E402
from holdfast.domain.outbox_views import OutboxView  # noqa: E402
from holdfast.protocol.versions import PROTOCOL  # noqa: E402
from holdfast.server.office import Office  # noqa: E402
from holdfast.server.running.backup import back_up  # noqa: E402
from holdfast.server.running.encrypting import encrypt_office  # noqa: E402
from holdfast.services.devices import own_work_export  # noqa: E402
from holdfast.services.devices.colleague_bundles import seal_for_colleague  # noqa: E402
from holdfast.services.devices.unlock_methods import RecoveryKey  # noqa: E402
from holdfast.services.joining import sign_in  # noqa: E402
from holdfast.sync.clock import Clock  # noqa: E402
from holdfast.vault import hosted_office_key  # noqa: E402
from holdfast.vault.folders import LaptopFolder  # noqa: E402
from holdfast.vault.keyfile import KeyFile  # noqa: E402
from holdfast.vault.keys import key_by_password, new_key  # noqa: E402
from holdfast.vault.laptop_credential import join  # noqa: E402
from tests.conftest import isolate  # noqa: E402
from tests.support.networks import point_at  # noqa: E402
from tests.support.passwords import cheap_passwords  # noqa: E402
from tests.support.town import PASSWORD, Town  # noqa: E402
from tests.system.releases import contents, frozen, interface, tour  # noqa: E402
from tests.system.releases.story import Story  # noqa: E402

#: Reserved for examples, so that a frozen vault can reach nobody.
NOWHERE = "https://office.invalid"
KEY_WARNING = "# MADE FOR TESTS. It opens only the invented vaults beside it. Never use it.\n"


def freeze(work: Path, out: Path) -> None:
    town = Town(work)
    ada, ines = town.admin, town.inspector
    with town.closing, patch.object(Clock, "now", lambda _clock: town.time.now.astimezone()):
        story = Story(town)
        vaults = {ines.name: freeze_vault(ines, story, out) | {"arriving": story.arriving}}
        write_bundles(town, out)
        story.lapse()
        vaults[ada.name] = freeze_vault(ada, story, out)
        files = story.delivered_files
        manifest = {
            "about": "Everything here is invented, and the password and keys are for tests only.",
            "made_at": town.time.now.isoformat(),
            "protocol": PROTOCOL,
            "password": PASSWORD,
            "admin": ada.name,
            "bundle_of": ines.name,
            "vaults": vaults,
            "office": contents.office_contents(town.server, ada.name, PASSWORD, files),
        }
    require_one_of_everything(manifest)
    (out / frozen.RECOVERY_KEY).write_text(KEY_WARNING + town.recovery_key.read_text())
    town.recovery_key.unlink()
    back_up(work / "office", out / "office.backup")
    shutil.make_archive(str(out / "office"), "zip", work / "office")
    back_up(host(work / "office", LaptopFolder(out / "laptops" / ada.name)), out / "hosted.backup")
    # Both come back by themselves, and the second is only random bytes.
    for spare in (*out.rglob("*.lock"), *out.rglob("reserve")):
        spare.unlink()
    (out / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
    manual = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    with Office.open(work / "office") as office:
        write_by_line(out / "interface.json", interface.describe(office, manual))
    town = Town(work / "tour")
    with town.closing:
        write_by_line(out / "printed.json", tour.printed_fields(town))


def write_bundles(town: Town, out: Path) -> None:
    """From a copy, since an export marks all that is queued as attempted."""
    owner, bundle = town.inspector.name, out / "bundle.holdfast"
    spare = LaptopFolder(shutil.copytree(out / "laptops" / owner, town.folder / "spare"))
    with sign_in.unlock(spare.find(owner), PASSWORD) as laptop:
        own_work_export.export_sealed(laptop, bundle)
    ada, key = town.admin, RecoveryKey.read(town.recovery_key)
    seal_for_colleague(ada.laptop, bundle, key, ada.name, out / frozen.COLLEAGUES_BUNDLE)


def host(office: Path, home: LaptopFolder) -> Path:
    """An encrypted copy of the office, as the window keeps one beside its admin's vault."""
    hosted = shutil.copytree(office, hosted_office_key.office_folder(home))
    folder, key = home.find(None), new_key()
    vault_key = key_by_password(KeyFile.read(folder.keys), PASSWORD)
    hosted_office_key.keep(folder, vault_key, folder.read_label().person, key)
    encrypt_office(hosted, key)
    return hosted


def write_by_line(path: Path, subjects: dict) -> None:
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in subjects.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def freeze_vault(person, story: Story, out: Path) -> dict:
    laptop, name = person.laptop, person.name
    point_at(laptop, NOWHERE)
    join(person.home, laptop.account().office.id, NOWHERE)
    held = {
        "work": contents.own_work(laptop, story.files[name]),
        "standing": contents.standing(laptop),
        "kept": contents.kept(laptop),
        "after_sync": story.after_sync[name],
    }
    laptop.close()
    shutil.copytree(person.home.path, out / "laptops" / name)
    return held | {"label": json.loads(laptop.vault.folder.label.read_bytes())}


def require_one_of_everything(manifest: dict) -> None:
    vaults = manifest["vaults"].values()
    states = {each["state"] for vault in vaults for each in vault["standing"]["states"].values()}
    views = {each for vault in vaults for each in vault["standing"]["views"].values()}
    lacking = (set(OutboxState) - states) | (set(OutboxView) - views)
    lacking |= {name for name, held in manifest["office"].items() if not held}
    for part in ("work", "kept"):
        names = {name for vault in vaults for name in vault[part]}
        lacking |= {name for name in names if not any(vault[part][name] for vault in vaults)}
    if lacking:
        sys.exit(f"tests/system/releases/story.py leaves nothing in: {', '.join(sorted(lacking))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--overwrite", action="store_true", help="only if it is not yet released")
    options = parser.parse_args()
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    target = frozen.FOLDER / version
    if target.exists() and not options.overwrite:
        sys.exit(
            f"{version} is frozen already. Raise the version in pyproject.toml, "
            "or pass --overwrite if this one has not been released."
        )
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as environment,
        patch("platform.node", return_value="invented-laptop"),
        cheap_passwords(),
    ):
        out = Path(folder, "out")
        out.mkdir()
        isolate(environment, Path(folder, "home"))
        freeze(Path(folder, "work"), out)
        if target.exists():
            shutil.rmtree(target)
        shutil.copytree(out, target)
    size = sum(path.stat().st_size for path in target.rglob("*") if path.is_file())
    print(f"Wrote {target.relative_to(ROOT)}: {size // 1000} KB")


if __name__ == "__main__":
    main()
