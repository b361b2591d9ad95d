"""Against oidc-provider-mock, which is Authlib's OpenID provider behind a form."""

import json
import logging
import socket
import time
import webbrowser
from datetime import timedelta
from functools import partial

import flask
import httpx
import pytest
from authlib.oauth2.rfc6749 import AuthorizationCodeGrant
from authlib.oidc.core.grants import code as id_tokens
from oidc_provider_mock import run_server_in_thread
from sqlalchemy import update

from holdfast.domain.errors import Refused
from holdfast.protocol.sign_on import challenge_for
from holdfast.server.access.authentication import hash_token
from holdfast.server.storage.tables import sign_ons
from holdfast.services.joining import sign_in as accounts
from holdfast.services.office import people
from holdfast.vault.folders import LaptopFolder
from tests.integration.devices.laptops import leave_work, revisions, shell, users
from tests.support.commands import Terminal
from tests.support.ports import reserved_port

PHRASE = "only on this laptop"

pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config:DeprecationWarning")


class Browser:
    """Fills in the provider's form, and follows it back to Holdfast."""

    def __init__(self, issuer):
        self.issuer, self.form, self.altered, self.asked = issuer, {}, {}, None

    def signs_in_as(self, subject, name):
        httpx.put(f"{self.issuer}/users/{subject}", json={"name": name}).raise_for_status()
        self.form = {"sub": subject}

    def open(self, url):
        self.asked = httpx.URL(url).params
        # Another page cannot end the waiting: it does not know the state.
        httpx.get(self.asked["redirect_uri"], params={"code": "planted", "state": "guessed"})
        url = httpx.URL(url).copy_merge_params(self.altered)
        httpx.post(url, data=self.form, follow_redirects=True)


@pytest.fixture
def browser(town, monkeypatch, caplog, request):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    methods = ["client_secret_basic", "none"]
    monkeypatch.setattr(AuthorizationCodeGrant, "TOKEN_ENDPOINT_AUTH_METHODS", methods)
    caplog.set_level(logging.WARNING, "werkzeug")
    with run_server_in_thread(require_nonce=True) as provider:
        made = Browser(f"http://127.0.0.1:{provider.server_port}")
        monkeypatch.setattr(webbrowser, "open", made.open)
        with (town.folder / "office" / "office.toml").open("a") as config:
            config.write(f'[sign_on]\nissuer = "{made.issuer}"\nname_claim = "name"\n')
            secret = getattr(request, "param", "invented")
            config.write(f'client_id = "holdfast"\nclient_secret = "{secret}"\n')
        town.restart_server()
        made.signs_in_as("u-1", "ines")
        yield made


def test_single_sign_on_makes_a_vault_whose_passphrase_the_office_never_sees(town, browser):
    submitted, _draft, _photo = leave_work(town)
    link, sent = town.inspector.link, []
    link.before_forwarding(lambda request: sent.append(request.body))
    ines = shell(town.inspector, password=PHRASE, new_password="a second phrase")
    assert ines.refused("outbox", "list")["code"] == "wrong-password"

    assert ines("login", link.url, "--sso")["user"] == "Ines"
    ines("password")
    ines = shell(town.inspector, password="a second phrase")
    ines("sync")

    assert revisions(town, submitted) == ["Ines"]
    assert not any(b"phrase" in body or PHRASE.encode() in body for body in sent)
    (redeemed,) = (httpx.Response(200, content=each).json() for each in sent if b"verifier" in each)
    assert browser.asked["code_challenge"] == challenge_for(redeemed["verifier"])
    assert browser.asked["prompt"] == "login"
    replayed = httpx.post(f"{link.url}/api/v1/sign-on", json=redeemed)
    assert replayed.json()["code"] == "sign-on-failed"
    Terminal(town.folder / "spare", "Ines")("login", link.url)


def test_single_sign_on_is_refused_for_anyone_but_the_person_that_the_office_knows(town, browser):
    url, admin = town.inspector.link.url, Terminal(town.admin.home.path)
    ines = Terminal(town.folder / "shared", "Ines", PHRASE)
    attempt = partial(ines.refused, "login", url, "--sso")

    for altered in ({"nonce": "from another sign-in"}, {"client_id": "another-program"}):
        browser.altered = altered
        assert "could not confirm" in attempt()["message"]
    browser.altered, browser.form = {}, {"action": "deny"}
    assert "turned down" in attempt()["message"]
    browser.signs_in_as("u-2", "Nobody")
    assert "as “Nobody”" in attempt()["message"]
    browser.signs_in_as("u-3", "Ada")
    assert attempt()["code"] == "different-person"
    browser.signs_in_as("u-1", "Ines")
    town.time.advance(hours=3)
    assert attempt()["code"] == "sign-on-failed"
    town.time.now -= timedelta(hours=3)
    assert users(ines) == []

    ines("login", url, "--sso")
    browser.signs_in_as("u-1", "Ines Renamed")
    ines("login", url, "--sso")
    browser.signs_in_as("u-4", "Ines")
    assert "no account open" in attempt()["message"]
    admin("users", "set", "Ines", "--reset-password")
    ines("login", url, "--sso")
    admin("users", "set", "Ines", "--disable")
    assert "no account open" in attempt()["message"]


def date_sign_ins(monkeypatch, seconds_ago):
    """As a provider that does not ask again. With None it gives no date, as Google by default."""
    encode = id_tokens.jwt.encode

    def dated(header, claims, *key, **options):
        claims = {name: value for name, value in claims.items() if name != "auth_time"}
        if seconds_ago is not None:
            claims["auth_time"] = int(time.time()) - seconds_ago
        return encode(header, claims, *key, **options)

    monkeypatch.setattr(id_tokens.jwt, "encode", dated)


def configure(town, old, new):
    path = town.folder / "office" / "office.toml"
    town.restart_server(lambda: path.write_text(path.read_text().replace(old, new)))


@pytest.mark.parametrize("seconds_ago", [None, 240])
def test_without_a_fresh_sign_in_only_its_own_passphrase_opens_a_vault(
    town, browser, monkeypatch, seconds_ago
):
    date_sign_ins(monkeypatch, seconds_ago)
    url, home = town.inspector.link.url, town.folder / "shared"
    ines, colleague = Terminal(home, "Ines", PHRASE), Terminal(home, "Ines", "the next one along")
    ines("login", url, "--sso")

    assert colleague.refused("login", url, "--sso")["code"] == "sign-on-not-fresh"

    assert colleague.refused("outbox", "list")["code"] == "wrong-password"
    assert ines("sync")["link"] == "online"
    tickets, sign_in = [], accounts.sign_in
    with monkeypatch.context() as patch:
        patch.setattr(
            accounts,
            "sign_in",
            lambda *a, ticket: tickets.append(ticket) or sign_in(*a, ticket=ticket),
        )
        ines("login", url, "--sso")
    # The office itself withholds the secret, whatever a laptop asks.
    with pytest.raises(Refused) as caught:
        sign_in(LaptopFolder(home), url, "Ines", "the next one along", ticket=tickets[0])
    assert caught.value.code == "sign-on-not-fresh"

    admin = Terminal(town.admin.home.path, "Ada", new_password="given by the admin")
    assert "Reopen a vault" not in admin.text("audit")
    admin("users", "set", "Ines", "--reset-password")
    Terminal(home, "Ines", "given by the admin")("login", url)


def test_an_old_sign_in_is_refused_altogether(town, browser, monkeypatch):
    date_sign_ins(monkeypatch, 3600)
    ines = Terminal(town.folder / "shared", "Ines", PHRASE)
    assert "earlier sign-in" in ines.refused("login", town.inspector.link.url, "--sso")["message"]


def test_a_common_passphrase_is_refused_unless_it_already_opens_the_vault(town, browser):
    url, ines = town.inspector.link.url, Terminal(town.folder / "shared", "Ines", "12345678")
    assert ines.refused("login", url, "--sso")["code"] == "weak-password"
    assert browser.asked is None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("holdfast.protocol.passwords._LEAST_GUESSES", 0)
        ines("login", url, "--sso")
    ines("login", url, "--sso")


def test_the_browser_comes_back_to_a_fixed_port(town, browser):
    url, ines = town.inspector.link.url, Terminal(town.folder / "shared", "Ines", PHRASE)
    port = reserved_port()
    with socket.create_server(("127.0.0.1", port)):
        configure(town, "\n[sign_on]", f"\n[sign_on]\nredirect_port = {port}")
        assert f"port {port}" in ines.refused("login", url, "--sso")["message"]
    for _time in range(2):
        ines("login", url, "--sso")
        assert browser.asked["redirect_uri"] == f"http://127.0.0.1:{port}/sign-on"


@pytest.mark.parametrize("by", ["setting", "discovery"])
def test_a_provider_may_take_the_secret_only_in_the_form(
    request, town, browser, monkeypatch, caplog, by
):
    only = ["client_secret_post"]
    monkeypatch.setattr(AuthorizationCodeGrant, "TOKEN_ENDPOINT_AUTH_METHODS", only)
    url, ines = town.inspector.link.url, Terminal(town.folder / "shared", "Ines", PHRASE)
    ines.refused("login", url, "--sso")
    assert "invalid_client" in caplog.text and "invented" not in caplog.text

    if by == "setting":
        configure(town, "\n[sign_on]", '\n[sign_on]\nclient_auth = "client_secret_post"')
    else:

        def advertise(_app, response):
            if "token_endpoint" in (known := response.get_json(silent=True) or {}):
                response.data = json.dumps(known | {"token_endpoint_auth_methods_supported": only})

        flask.request_finished.connect(advertise)
        request.addfinalizer(partial(flask.request_finished.disconnect, advertise))
    assert ines("login", url, "--sso")["user"] == "Ines"


@pytest.mark.parametrize(("linked_with", "then"), [("", "/"), ("/", "")])
def test_a_slash_at_the_issuers_end_unlinks_nobody(town, browser, linked_with, then):
    url, ines = town.inspector.link.url, Terminal(town.folder / "shared", "Ines", PHRASE)
    ines("login", url, "--sso")
    with town.server.office.database.writing() as connection:
        as_first_released = hash_token(f"{browser.issuer}{linked_with} 'u-1'")
        connection.execute(update(sign_ons).values(subject=as_first_released))

    configure(town, browser.issuer, browser.issuer + then)

    assert ines("login", url, "--sso")["user"] == "Ines"


def test_an_office_without_single_sign_on_says_so(town):
    ada = Terminal(town.folder / "shared", "Ada")
    assert ada.refused("login", town.server.url, "--sso")["code"] == "no-sign-on"


@pytest.mark.parametrize("browser", [""], ids=["no client secret"], indirect=True)
def test_the_window_joins_renews_and_replaces_a_passphrase_through_the_browser(
    town, browser, launch
):
    url = town.inspector.link.url
    window = launch(LaptopFolder(town.folder / "new"))

    def sign_on(passphrase):
        window.click("Use single sign-on, in the browser")
        window.type("Passphrase", passphrase)
        window.type("Again", passphrase)
        window.sees("It unlocks your work")
        window.click("Sign in")
        window.sees("Last synced")

    window.click("Join an office")
    window.type("Invitation or address", url)
    window.type("Your name", "Ines")
    sign_on(PHRASE)

    people.change_person(town.admin.laptop, "Ines", sign_out=True)
    window.click("Sync now")
    window.click("Sign in again")
    window.sees("Last synced")

    window.click("Lock")
    window.click("Forgot your password?")
    sign_on("a second phrase")
    assert Terminal(town.folder / "new", "Ines", "a second phrase")("sync")["link"] == "online"
