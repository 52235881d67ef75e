"""Each table of `docs/login-services.md`, against a mock of that service's keys and tokens."""

import re
import time
import tomllib
from datetime import datetime

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from pydantic_core import to_json
from twisted.internet.task import Clock
from twisted.logger import capturedLogs, formatEvent

from gameserver.codecs.native.client import NativeClient
from gameserver.framework.auth_table import AuthTable
from gameserver.framework.fetch import Fetcher, FetchError
from gameserver.framework.storage.accounts import LoginError, Throttled
from gameserver.framework.timing import GameTime
from gameserver.server.daemon.jwts import JwtChecker
from gameserver.server.daemon.key_set import LEAST_PAUSE
from tests.server.daemon.test_jwts import public, token
from tests.support.accounts import result
from tests.support.daemon import listen
from tests.support.needs import ROOT
from tests.support.receiver import Receiver

MANUAL = (ROOT / "docs" / "login-services.md").read_text()
TABLES = dict(re.findall(r"^## (\w+)\n\n```toml\n(.*?)```", MANUAL, re.M | re.S))
RSA, EC = rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1())
RSA_KEYS = {"keys": [public(RSA, "k", alg="RS256", use="sig")]}
URL = "https://localhost/keys"
EMAIL = "ada@example.org"


def certificate(key):
    name, dates = x509.Name([]), (datetime(2020, 1, 1), datetime(2040, 1, 1))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


POOL = "https://cognito-idp.REGION.amazonaws.com/POOL_ID"
REALM = "https://HOST/realms/REALM"
PROJECT = "https://PROJECT_ID.supabase.co/auth/v1"
CERTIFICATES = "robot/v1/metadata/x509/securetoken@system.gserviceaccount.com"
PUBLISHED = {
    "https://TENANT.auth0.com/.well-known/jwks.json": RSA_KEYS,
    "https://FRONTEND_API/.well-known/jwks.json": RSA_KEYS,
    f"{POOL}/.well-known/jwks.json": RSA_KEYS,
    f"https://www.googleapis.com/{CERTIFICATES}": {"k": certificate(RSA)},
    f"{REALM}/.well-known/openid-configuration": {
        "issuer": REALM,
        "jwks_uri": f"{REALM}/protocol/openid-connect/certs",
    },
    f"{REALM}/protocol/openid-connect/certs": {
        "keys": [public(RSA, "e", alg="RSA-OAEP", use="enc"), *RSA_KEYS["keys"]]
    },
    f"{PROJECT}/.well-known/jwks.json": {"keys": [public(EC, "k", alg="ES256")]},
}

AUTH0 = {"iss": "https://TENANT.auth0.com/", "aud": "CLIENT_ID"}
CLERK = {"iss": "https://FRONTEND_API", "azp": "https://YOUR_SITE", "sid": "sess_1"}
COGNITO = {"iss": POOL, "client_id": "CLIENT_ID", "token_use": "access"}
COGNITO_ID = {"iss": POOL, "aud": "CLIENT_ID", "token_use": "id", "email": EMAIL}
FIREBASE = {"iss": "https://securetoken.google.com/PROJECT_ID", "aud": "PROJECT_ID"}
KEYCLOAK = {"iss": REALM, "aud": "account", "azp": "CLIENT_ID", "name": "Ada Lovelace"}
SUPABASE = {"iss": PROJECT, "aud": "authenticated", "email": EMAIL}


@pytest.fixture
def web(monkeypatch):
    """What each address answers: a document, or for a text a redirect to that."""
    pages = {url.lower(): document for url, document in PUBLISHED.items()}

    async def get(_self, url):
        if isinstance(page := pages[url.lower()], str):
            raise FetchError("the answer had status 301", 301, {"location": page})
        return page if isinstance(page, bytes) else to_json(page)

    monkeypatch.setattr(Fetcher, "get", get)
    return pages


def checker(clock=None, **keys):
    table = AuthTable(**{"jwks_url": URL, "audience": "game"} | keys)
    check = JwtChecker(table, GameTime(clock or Clock()))
    return lambda signed: result(check(signed))


def log_in(service, claims, **keys):
    key, algorithm = (EC, "ES256") if service == "Supabase" else (RSA, "RS256")
    claims = {"sub": "id-1", "iat": int(time.time()), "exp": time.time() + 600, **claims}
    check = checker(**tomllib.loads(TABLES[service])["auth"] | keys)
    return check(jwt.encode(claims, key, algorithm, {"kid": "k"}))


@pytest.mark.parametrize(
    ("service", "claims", "name"),
    [
        ("Auth0", AUTH0 | {"name": "Ada"}, "Ada"),
        ("Auth0", AUTH0 | {"name": EMAIL, "nickname": "ada"}, ""),
        ("Auth0", AUTH0 | {"name": "+37255501234"}, ""),
        ("Clerk", CLERK, ""),
        ("Clerk", CLERK | {"name": "ada"}, "ada"),
        ("Cognito", COGNITO | {"username": "ada"}, "ada"),
        ("Cognito", COGNITO | {"username": "id-1"}, ""),
        ("Cognito", COGNITO_ID | {"cognito:username": "ada"}, "ada"),
        ("Firebase", FIREBASE | {"name": "Ada", "email": EMAIL}, "Ada"),
        ("Keycloak", KEYCLOAK | {"preferred_username": "ada"}, "ada"),
        ("Keycloak", KEYCLOAK | {"preferred_username": EMAIL, "aud": ["wiki", "account"]}, ""),
        ("Supabase", SUPABASE | {"user_metadata": {"full_name": "Ada"}}, "Ada"),
        ("Supabase", SUPABASE | {"user_metadata": {"email": EMAIL}}, ""),
    ],
)
def test_a_services_token_logs_in_and_the_log_warns_if_it_has_no_name(web, service, claims, name):
    with capturedLogs() as events:
        assert log_in(service, claims)[:2] == ("id-1", name)
    said = "".join(map(formatEvent, events))
    assert ("name_claim" in said, EMAIL in said) == (not name, False)


@pytest.mark.parametrize(
    ("service", "claims"),
    [
        ("Auth0", AUTH0 | {"aud": "other"}),
        ("Auth0", AUTH0 | {"aud": ["https://another-api"], "azp": "CLIENT_ID"}),
        ("Clerk", CLERK | {"azp": "https://YOUR_SITE.example"}),
        ("Clerk", CLERK | {"azp": None}),
        ("Cognito", COGNITO | {"client_id": "CLIENT"}),
        ("Firebase", FIREBASE | {"aud": "other"}),
        ("Keycloak", KEYCLOAK | {"azp": "wiki"}),
        ("Keycloak", KEYCLOAK | {"azp": "wiki", "client_id": "CLIENT_ID"}),
        ("Supabase", SUPABASE | {"aud": "anon"}),
        ("Supabase", SUPABASE | {"iss": "https://other.supabase.co/auth/v1"}),
    ],
)
def test_a_token_for_another_application_is_refused(web, service, claims):
    with pytest.raises(LoginError, match=r'Audience|"aud"|issuer'):
        log_in(service, claims)


@pytest.mark.parametrize(
    ("claim", "name"),
    [
        ("user_metadata.name", "Nested"),
        ("https://example.org/name", "Custom"),
        ("user_metadata.name.first", ""),
        ("name", ""),
        ("email", EMAIL),
    ],
)
def test_name_claim_may_be_a_path_and_gives_an_address_only_on_purpose(web, claim, name):
    names = {"user_metadata": {"name": "Nested"}, "https://example.org/name": "Custom"}
    claims = SUPABASE | names | {"name": f"Ada <{EMAIL}>"}
    assert log_in("Supabase", claims, name_claim=claim).name == name


def test_an_rsa_key_that_names_no_algorithm_takes_any_of_rsas(web):
    web[URL] = {"keys": [7, {"kty": "new"}, public(RSA, "open"), *RSA_KEYS["keys"]]}
    check = checker()
    assert {check(token(RSA, each, "open")).subject for each in ("PS256", "RS512")} == {"u"}
    for wrong in token(RSA, "PS256", "k"), token(kid="open"), token(None, "none", "open"):
        with pytest.raises(LoginError, match="alg"):
            check(wrong)


@pytest.mark.parametrize(("old", "algorithm"), [(RSA, "RS256"), (EC, "ES256")])
def test_a_key_may_be_replaced_under_the_same_id(web, old, algorithm):
    clock, new = Clock(), ec.generate_private_key(ec.SECP256R1())
    check, web[URL] = checker(clock), {"keys": [public(old, "k")]}
    assert check(token(old, algorithm, "k"))
    web[URL] = {"keys": [public(new, "k")]}
    with pytest.raises(LoginError):  # wrong signatures cause no flood of fetches
        check(token(new, "ES256", "k"))
    clock.advance(LEAST_PAUSE)
    assert check(token(new, "ES256", "k"))
    with pytest.raises(LoginError):
        check(token(old, algorithm, "k"))


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("http://example.org/keys", "not https"),
        ({"jwks_uri": "http://example.org/keys"}, "not https"),
        ("https://[", "not https"),
        ("/keys", "after 5 requests"),
        (b"<html>", "no JSON object"),
        ({"keys": []}, "shared secret"),
    ],
)
def test_the_log_says_what_is_wrong_with_an_address(web, page, words):
    web[URL] = page
    with capturedLogs() as events, pytest.raises(Throttled):
        checker()(token(RSA, "RS256", "k"))
    assert words in formatEvent(events[0])


def test_a_daemon_follows_a_redirect_and_a_discovery_document_and_shows_no_address(
    start_daemon, stack
):
    keys = stack.enter_context(Receiver(document=RSA_KEYS))
    discovery = stack.enter_context(Receiver(document={"jwks_uri": keys.url}))
    moved = stack.enter_context(Receiver(301))
    moved.headers = {"Location": discovery.url}
    daemon = start_daemon(f'[auth]\njwks_url = "{moved.url}"\naudience = "game"\n' + listen("web"))
    client = stack.enter_context(NativeClient(daemon.url, 30))
    client.hello("Guest", jwt=token(RSA, "RS256", "k", name=EMAIL) + "\n")
    assert (client.welcome.player.name, client.welcome.player.guest) == ("Player", False)
