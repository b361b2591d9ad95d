"""Which requests go through a proxy: never loopback, and otherwise as the system or IT says."""

import socket

import pytest

from holdfast.domain.errors import Refused
from holdfast.domain.link_state import LinkState
from holdfast.proxies import proxy_for
from holdfast.services.devices.proxy_setting import choose_proxy, shown_proxy
from holdfast.vault.folders import LaptopFolder
from tests.support.networks import HIDDEN_HOST, behind_tls, point_at, tunnel_to

OFFICE = f"https://{HIDDEN_HOST}"


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY", "HOLDFAST_PROXY"])
def test_a_sign_in_on_loopback_never_reaches_a_proxy(town, monkeypatch, variable):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv(variable, f"http://127.0.0.1:{proxy.getsockname()[1]}")

        assert town.laptop_for("Ada", "second").sync().link is LinkState.ONLINE

        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_the_systems_bypass_list_and_its_choice_decide(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.invalid:3128")
    monkeypatch.setenv("NO_PROXY", ".city.invalid")

    assert proxy_for(OFFICE) == "http://proxy.invalid:3128"
    assert proxy_for("https://office.city.invalid:8443") is None
    assert proxy_for("https://[::1]:8443") is None
    assert proxy_for(OFFICE, "none") is None
    assert proxy_for("https://office.city.invalid", "own.invalid:80") == "http://own.invalid:80"


def test_a_socks_setting_is_named_and_it_names_a_proxy_in_the_window(
    town, open_window, monkeypatch
):
    ines = town.inspector
    proxy = town.closing.enter_context(tunnel_to(behind_tls(town).port, "ines:sesame"))
    monkeypatch.setenv("HOLDFAST_HOME", str(ines.home.path))
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy}")
    assert town.admin.sync().link is LinkState.ONLINE
    point_at(ines.laptop, OFFICE)
    window = open_window(ines)
    window.sees("cannot use a SOCKS proxy")

    window.go("This laptop")
    window.click("Proxy…")
    window.type("Proxy's address", f"ines:sesame@{proxy}")
    window.click("Save")
    window.click("Sync now")

    # It got through to the office, whose certificate nobody has vouched for.
    window.sees("certificate is not trusted")
    assert shown_proxy(ines.home) == f"http://{proxy}"


@pytest.mark.parametrize("choice", ["", "socks5://proxy.invalid", "ftp://proxy.invalid", "a b"])
def test_an_unusable_choice_is_refused_and_changes_nothing(tmp_path, choice):
    home = LaptopFolder(tmp_path)
    choose_proxy(home, "None")

    with pytest.raises(Refused):
        choose_proxy(home, choice)

    assert shown_proxy(home) == "none"
