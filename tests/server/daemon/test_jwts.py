import asyncio
import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from pydantic_core import to_json
from twisted.internet.defer import Deferred
from twisted.internet.task import Clock

from gameserver.client import connect
from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient, Refused
from gameserver.framework.config import AuthTable, make_plan
from gameserver.framework.fetch import Fetcher, FetchError
from gameserver.framework.settings import ConfigError
from gameserver.framework.shared_work import STUCK_TIME, WAITING_TIME
from gameserver.framework.storage.accounts import JWT_LEEWAY, LoginError, Throttled
from gameserver.framework.timing import GameTime
from gameserver.server.daemon import jwts, key_set
from tests.support.accounts import result
from tests.support.daemon import Daemon, eventually, listen, run_cli
from tests.support.receiver import Receiver
from tests.support.relay import Relay

SECRET = "a secret that is long enough for HS256, and for HS512 as well....."
AUTH = f'[auth]\nsecret = "{SECRET}"\naudience = "game"\nissuer = "us"\n'


def token(key=SECRET, algorithm="HS256", kid=None, **claims):
    claims = {"sub": "u", "aud": "game", "iss": "us", "exp": time.time() + 600, **claims}
    given = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(given, key, algorithm, {"kid": kid} if kid else None)


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("jwts"), AUTH + listen("web", trace=True)) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log
    assert "eyJ" not in daemon.log


@pytest.fixture
def log_in(daemon, stack):
    def log_in(daemon=daemon, name="Guest", **proof):
        client = stack.enter_context(NativeClient(daemon.url, 30))
        client.hello(name, **proof)
        return client

    return log_in


def test_a_subject_is_an_account_with_a_seat_and_a_rating(daemon, log_in):
    ada, bo = (log_in(jwt=token(sub=f"id-{name}", name=name)) for name in ("Ada", "Bo"))
    assert (ada.welcome.player.name, ada.welcome.player.guest) == ("Ada", False)
    assert ada.welcome.token is None  # which would outlast the JWT
    ada.quick_match("gomoku")
    bo.quick_match("gomoku")
    again = log_in(jwt=token(sub="id-Ada", name="Renamed"))
    assert again.welcome.player == ada.welcome.player
    players = (again, bo) if again.welcome.scene.seat == 0 else (bo, again)
    for x, each in enumerate(players):
        each.act("place", x=x, y=0)
    bo.do("resign")
    board = eventually(lambda: daemon.get("/api/leaderboard/gomoku")["players"])
    assert [each["name"] for each in board] == ["Ada", "Bo"]


def test_subjects_and_passwords_never_share_an_account(log_in):
    owner = log_in(name="Cy", password="long enough", create=True).welcome.player
    first, second = (log_in(jwt=token(sub=sub, name=" CY ")).welcome.player for sub in ("Cy", "cy"))
    assert len({owner.id, first.id, second.id}) == len({owner.name, first.name, second.name}) == 3
    for password in "", "!":
        with pytest.raises(Refused, match="has no password"):
            log_in(name=first.name, password=password, create=True)
    assert log_in(name=first.name).welcome.player.name.endswith(" (guest)")


@pytest.mark.parametrize("name", [None, 7, " ", "a\0b", "Di (guest)", "x" * 500])
def test_any_name_gives_a_valid_one(log_in, name):
    for twin in "ab":
        player = log_in(jwt=token(sub=f"{twin}{name!r:.20}", name=name)).welcome.player
        assert player.name.startswith(("Player", "xxx"))
        assert len(player.name) <= 64


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"exp": 1}, "expired"),
        ({"exp": None}, '"exp"'),
        ({"nbf": 2**40}, "not yet valid"),
        ({"aud": "other"}, "Audience"),
        ({"aud": None}, '"aud"'),
        ({"iss": "them"}, "issuer"),
        ({"sub": None}, '"sub"'),
        ({"sub": ""}, "subject"),
        ({"sub": "a\0"}, "subject"),
        ({"sub": "x" * 256}, "subject"),
        ({"key": SECRET.upper()}, "Signature"),
        ({"algorithm": "HS512"}, "alg"),
        ({"algorithm": "none", "key": None}, "alg"),
    ],
)
def test_a_wrong_jwt_is_forbidden_with_the_reason(log_in, wrong, words):
    with pytest.raises(Refused, match=words) as caught:
        log_in(jwt=token(**wrong))
    assert caught.value.code == "forbidden"


def test_a_revoke_ends_the_jwts_issued_before_it_and_a_delete_the_account(daemon, log_in):
    old = token(sub="eve", name="Eve", iat=int(time.time()) + 8)
    eve = log_in(jwt=old)
    done = run_cli("account", "revoke", "Eve", "--server", daemon.url, cwd=daemon.folder)
    assert done.returncode == 0, done.stderr
    eve.wait_for(notices.Farewell)
    for void in old, token(sub="eve"):
        with pytest.raises(Refused, match="has been ended"):
            log_in(jwt=void)
    next_second = int(time.time()) + 1
    eventually(lambda: time.time() > next_second)
    new = token(sub="eve", iat=next_second + JWT_LEEWAY)
    assert log_in(jwt=new).welcome.player == eve.welcome.player
    done = run_cli("delete", "account", "Eve", cwd=daemon.folder)
    assert done.returncode == 0, done.stderr
    assert log_in(jwt=new).welcome.player.id != eve.welcome.player.id


def test_the_python_client_asks_for_a_fresh_jwt_when_it_reconnects(daemon):
    asked = []

    async def fresh():
        asked.append(token(sub="fay", name="Fay"))
        return asked[-1]

    async def play(relay):
        async with connect(relay.url, jwt=fresh) as me:
            room = await me.create_room("gomoku")
            relay.cut()
            assert (await room.look()).room.members[0].name == "Fay"

    with Relay(lambda: daemon["web"]) as relay:
        asyncio.run(play(relay))
    assert len(asked) == 2


def public(key, kid, **more):
    algorithm = jwt.get_algorithm_by_name(
        "RS256" if isinstance(key, rsa.RSAPrivateKey) else "ES256"
    )
    form = algorithm.to_jwk(key.public_key(), as_dict=True)
    return {**form, "kid": kid, **more}


def test_keys_are_fetched_from_a_jwks_address(start_daemon, log_in):
    key = rsa.generate_private_key(65537, 2048)
    with Receiver(document={"keys": [public(key, "a", alg="RS256")]}) as issuer:
        daemon = start_daemon(
            f'[auth]\njwks_url = "{issuer.url}"\naudience = "game"\n' + listen("web")
        )
        for kid in "a", None:
            assert not log_in(daemon, jwt=token(key, "RS256", kid)).welcome.player.guest
        assert issuer.gets == 1
        for wrong in token(kid="a"), token(key, "RS512", "a"), "nonsense":
            with pytest.raises(Refused, match="not valid"):
                log_in(daemon, jwt=wrong)


@pytest.fixture
def slow_issuer(monkeypatch):
    """Each fetch waits in `fetches` for its answer."""
    key, fetches, clock = ec.generate_private_key(ec.SECP256R1()), [], Clock()

    async def get(_self, _url):
        fetches.append(Deferred())
        await fetches[-1]
        return to_json({"keys": [public(key, "a")]})

    def log_in(subject):
        return Deferred.fromCoroutine(check(token(key, "ES256", "a", sub=subject)))

    monkeypatch.setattr(Fetcher, "get", get)
    table = AuthTable(jwks_url="https://localhost/", audience="game")
    check = jwts.JwtChecker(table, GameTime(clock))
    return SimpleNamespace(fetches=fetches, clock=clock, log_in=log_in, fault=check.fault)


def test_a_crowd_logs_in_while_the_first_fetch_is_slow_and_keys_are_fetched_again(slow_issuer):
    logins = [slow_issuer.log_in(str(number)) for number in range(201)]
    logins.pop(0).addErrback(lambda _: None).cancel()  # the one who began the fetch hangs up
    slow_issuer.clock.advance(0.5)
    (fetch,) = slow_issuer.fetches
    fetch.callback(None)
    assert [result(each).subject for each in logins] == [str(n) for n in range(1, 201)]
    slow_issuer.clock.advance(key_set.KEY_LIFETIME + 1)
    later = slow_issuer.log_in("later")
    slow_issuer.fetches[1].callback(None)
    assert result(later).subject == "later"


def test_a_fetch_that_is_stuck_is_a_fault_and_nobody_waits_for_ever(slow_issuer):
    login = slow_issuer.log_in("ada")
    slow_issuer.clock.advance(WAITING_TIME)
    with pytest.raises(Throttled):
        result(login)
    assert slow_issuer.fault() is None
    slow_issuer.clock.advance(STUCK_TIME - WAITING_TIME)
    assert slow_issuer.fault() == ("stuck", "fetching the login keys has taken 60 s")
    slow_issuer.fetches[0].callback(None)
    assert (slow_issuer.fault(), result(slow_issuer.log_in("ada")).subject) == (None, "ada")


IMPATIENT = """
from gameserver.framework import shared_work

class Impatient:
    def __init__(self, core):
        shared_work.STUCK_TIME = 0

    def __call__(self, envelope):
        pass
"""


def test_healthz_shows_a_fetch_that_is_stuck(start_daemon, stack, tmp_path):
    (tmp_path / "impatient.py").write_text(IMPATIENT)
    issuer = stack.enter_context(Receiver())
    issuer.may_answer.clear()
    auth = f'[auth]\njwks_url = "{issuer.url}"\naudience = "game"\n'
    daemon = start_daemon('observers = ["../impatient.py"]\n' + auth + listen("web"))
    stack.enter_context(NativeClient(daemon.url, 30)).send(requests.Hello(jwt=token()))
    eventually(lambda: daemon.fetch("/healthz")[0] == 503)
    assert b"fetching the login keys" in daemon.fetch("/healthz")[1]
    issuer.may_answer.set()
    eventually(lambda: daemon.fetch("/healthz")[0] == 200)


def test_keys_rotate_and_outlast_the_issuers_downtime(monkeypatch):
    keys = {kid: ec.generate_private_key(ec.SECP256R1()) for kid in ("old", "new", "sealing")}
    shared = {"kty": "oct", "kid": "shared", "k": jwt.utils.base64url_encode(SECRET.encode())}
    issuer, clock = SimpleNamespace(has=["old"], fetches=0), Clock()

    async def get(_self, _url):
        issuer.fetches += 1
        if not issuer.has:
            raise FetchError("down")
        unfit = [shared, public(keys["sealing"], "sealing", use="enc")]
        return to_json({"keys": [*unfit, *(public(keys[kid], kid) for kid in issuer.has)]})

    def verdict(kid):
        signed = token(keys[kid], "ES256", kid) if kid in keys else token(kid=kid)
        results = []
        Deferred.fromCoroutine(check(signed)).addBoth(results.append)
        return getattr(results[0], "type", "taken")

    monkeypatch.setattr(Fetcher, "get", get)
    check = jwts.JwtChecker(
        AuthTable(jwks_url="https://localhost/", audience="game"), GameTime(clock)
    )
    assert [*map(verdict, ["old", "new", "shared", "sealing"])] == ["taken", *[LoginError] * 3]
    assert issuer.fetches == 1
    issuer.has = ["old", "new"]
    clock.advance(key_set.LEAST_PAUSE)
    assert (verdict("new"), verdict("old")) == ("taken", "taken")
    issuer.has = ["new"]
    clock.advance(key_set.KEY_LIFETIME + 1)
    assert verdict("old") is LoginError
    issuer.has = []
    clock.advance(key_set.KEY_LIFETIME + 1)
    assert (verdict("new"), verdict("old"), issuer.fetches) == ("taken", Throttled, 4)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (f'secret = "{SECRET}"', "audience"),
        ('audience = "a"', "either secret or jwks_url"),
        ('audience = "a"\nsecret = "short"', "32 characters"),
        ('audience = "a"\njwks_url = "http://127.0.0.1.example/keys"', "must be https"),
        (f'audience = []\nsecret = "{SECRET}"', "at least 1"),
        ('audience = "account"\njwks_url = "https://localhost/realms/a/certs"', "client's ID"),
        *(
            (f'audience = "a"\nsecret = "{secret}"', "placeholder")
            for secret in (
                "x" * 40,
                "$GAMESERVER_AUTH_SECRET_FROM_THE_VAULT",
                "$(cat /run/secrets/gameserver-auth-secret)",
                "{{ vault.gameserver.auth.shared_secret }}",
                "<put the shared key of the site in here>",
                "change-me-to-32-or-more-random-characters",
                "your-super-secret-jwt-token-with-at-least-32-characters-long",
            )
        ),
    ],
)
def test_an_unsafe_table_is_refused(tmp_path, keys, words):
    (config := tmp_path / "gameserver.toml").write_text(f"[auth]\n{keys}")
    with pytest.raises(ConfigError, match=words):
        make_plan(config)
