"""The operator looks after the players of a real daemon, whose log is JSON."""

import csv
import json
import socket
import stat
import subprocess
from contextlib import suppress

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient, Refused
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.codecs.superlab.codec import encode
from gameserver.codecs.superlab.messages import Join, JoinReply
from gameserver.codecs.xmlbot.client import Refused as BotRefused
from gameserver.framework.storage.accounts import proof_of
from gameserver.server.web.admin import read_secret
from tests.server.daemon.test_jwts import AUTH, token
from tests.server.web.test_admin import attempt, enrol, log_in, operate, seated
from tests.support.daemon import Daemon, all_listeners, eventually, run_cli

JSON_LOG = "--logger", "gameserver.server.daemon.logs.json_lines"
PASSWORD = "long enough"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("people"), AUTH + all_listeners())
    daemon.command[1:1] = JSON_LOG
    with daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def enter(stack, daemon, name, **credentials):
    client = stack.enter_context(NativeClient(daemon.url))
    client.hello(name, **{"create": True, **credentials})
    return client


def meet(host, other):
    scene = host.create_room("gomoku")
    other.join(scene.room.id, scene.key)
    return scene.room.id


def say(client, text):
    client.ask(requests.Chat(text=text), notices.Ok)


def is_closed(client):
    return client.wait_for(notices.Farewell).type == "superseded"


def read_all(link):
    return b"".join(iter(lambda: link.recv(4096), b""))


def rows(text):
    return [line.split() for line in text.splitlines()[1:]]


def audit(daemon):
    _, started, rest = daemon.log.partition("\n{")  # the banner, on stderr, comes first
    events = map(json.loads, (started + rest).strip().splitlines())
    return [each for each in events if each["log_namespace"] == "gameserver.audit"]


def test_a_banned_account_is_told_why_on_every_protocol_until_the_ban_ends(daemon, stack):
    bot_token, ada = enrol(daemon, "Ada"), enter(stack, daemon, "Bo", password=PASSWORD)
    jo = enter(stack, daemon, "x", jwt=(jwt := token(sub="jo", name="Jo")))
    meet(ada, jo)
    for name in "ada", "Bo", "Jo":
        operate(daemon, "account", "ban", name, "--for", "7d", "--reason", "Spam")
    assert is_closed(ada)
    assert is_closed(jo)

    why = r"This account is banned until \d{4}-.* UTC. Reason: Spam"
    proofs = {"password": PASSWORD}, {"token": ada.welcome.token}, {"jwt": jwt}
    for proof in proofs:
        with pytest.raises(Refused, match=why):
            enter(stack, daemon, "Bo", **proof)
    with pytest.raises(BotRefused, match=why):
        seated(stack, daemon, "Ada", token=bot_token)
    with socket.create_connection(daemon["gomokujson"], 10) as link:
        form = f"type=login&user=Bo&pass={proof_of(PASSWORD)}"
        head = f"POST /app/gobang/info.php HTTP/1.0\r\nContent-Length: {len(form)}\r\n\r\n"
        link.sendall((head + form).encode())
        assert b"banned" in read_all(link)
    assert [row[1] for row in rows(operate(daemon, "account", "bans"))] == ["Ada", "Bo", "Jo"]

    for name in "Ada", "Bo", "Jo":
        operate(daemon, "account", "unban", name)
    names = [enter(stack, daemon, "Bo", **each).welcome.player.name for each in proofs]
    assert names == ["Bo", "Bo", "Jo"]


def test_a_ban_on_an_address_keeps_out_guests_and_sign_ups_but_no_account(daemon, stack):
    guest, member = enter(stack, daemon, "Nora"), enter(stack, daemon, "Cy", password=PASSWORD)
    meet(member, guest)
    operate(daemon, "account", "ban", "--address", "::ffff:127.0.0.1")
    stack.callback(operate, daemon, "account", "unban", "--address", "127.0.0.1")

    assert is_closed(guest)
    assert [each.name for each in member.look().room.members] == ["Cy"]
    for proof in {}, {"secret": guest.welcome.secret}, {"password": PASSWORD}:
        with pytest.raises(Refused, match="Guests from your address are banned permanently"):
            enter(stack, daemon, "Nora", **proof)
    with pytest.raises(BotRefused, match="banned"):
        seated(stack, daemon, "Nora")
    with socket.create_connection(daemon["superlab"], 10) as link:
        link.sendall(encode(Join(b"Nora", 0)))
        assert read_all(link) == encode(JoinReply(0, accepted=False, admin=False))
    with pytest.raises((EOFError, ConnectionError)):
        stack.enter_context(ObjectPacketsClient(daemon["objectpackets"])).join("Nora")
    assert log_in(daemon, "Cy", PASSWORD).player.name == "Cy"


def test_a_muted_player_stays_but_is_not_heard(daemon, stack):
    dee, guest = enter(stack, daemon, "Dee", password=PASSWORD), enter(stack, daemon, "Nora")
    meet(dee, guest)
    for target, muted, other in (["Dee"], dee, guest), (["--address", "127.0.0.1"], guest, dee):
        operate(daemon, "account", "mute", *target)
        with pytest.raises(Refused, match="muted permanently"):
            say(muted, "spam")
        say(other, "quiet")
        operate(daemon, "account", "unmute", *target)
        say(muted, "sorry")
    assert [line.text for line in dee.look().chat] == ["quiet", "sorry"] * 2


def test_who_lists_the_connections_and_one_of_two_namesakes_can_be_closed(daemon, stack):
    eventually(lambda: operate(daemon, "who") == "Nobody is online.")
    one, other = (enter(stack, daemon, "Twin\x1b") for _ in range(2))
    room = meet(one, other)
    assert rows(operate(daemon, "who")) == [
        [each.welcome.player.id, "native", "127.0.0.1", str(room), r"Twin\x1b"]
        for each in (one, other)
    ]
    assert "2 players have that name" in attempt(daemon, "disconnect", "twin").stderr

    assert operate(daemon, "disconnect", other.welcome.player.id) == "Closed 1 connection."
    assert is_closed(other)
    assert [row[0] for row in rows(operate(daemon, "who"))] == [one.welcome.player.id]
    assert enter(stack, daemon, "x", secret=other.welcome.secret).welcome.scene.room.id == room


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["account", "ban"], "either an account's name"),
        (["account", "ban", "nobody"], "For a guest, give the --address"),
        (["account", "ban", "--address", "192.0.2.0/24"], "not a range"),
        (["account", "ban", "--address", "school"], "IPv4 or IPv6"),
        (["account", "ban", "x", "--for", "7"], "as in 30m"),
        (["account", "unban", "--address", "2001:db8::1"], "no ban on 2001:db8::/64"),
        (["disconnect", "nobody"], "Nobody called nobody"),
    ],
)
def test_a_mistake_is_explained(daemon, args, complaint):
    result = attempt(daemon, *args)
    assert result.exit_code
    assert complaint in result.stderr


def test_an_account_cannot_be_renamed_to_a_name_that_it_could_not_register(daemon):
    operate(daemon, "account", "add", "\ufeffGus\r", "Hal\r")
    assert "already" in attempt(daemon, "account", "rename", "Gus", "HAL").stderr
    assert "cannot end in" in attempt(daemon, "account", "rename", "Gus", "G (guest)").stderr
    assert operate(daemon, "account", "list").split("\n")[-2:] == ["Gus", "Hal"]


def test_a_class_list_is_imported_whole_or_not_at_all(daemon, tmp_path):
    file, out = tmp_path / "7b.csv", tmp_path / "7b-passwords.csv"
    good = "Name;Password\r\nZoë;\r\n=1+1;\r\nIvy;her own one\r\n"
    before = operate(daemon, "account", "list")
    file.write_text(good + "ZOË;\r\nKim;short\r\n", "utf-8-sig", newline="")
    complaint = attempt(daemon, "account", "import", str(file)).stderr
    assert '"ZOË" (line 5): That name is in the list already, as "Zoë" (line 2).' in complaint
    assert '"Kim" (line 6): A new password needs 8' in complaint
    assert (operate(daemon, "account", "list"), out.exists()) == (before, False)

    file.write_text(good, "utf-8-sig", newline="")
    assert "there already" in attempt(daemon, "account", "import", str(file), "--out", file).stderr
    assert "Added 3 accounts" in operate(daemon, "account", "import", str(file))
    assert '"Zoë" (line 2): There is' in attempt(daemon, "account", "import", str(file)).stderr

    _, *written = csv.reader(out.read_text("utf-8-sig").splitlines())
    assert [name for name, _ in written] == ["Zoë", "'=1+1", "Ivy"]
    assert (written[2][1], stat.S_IMODE(out.stat().st_mode)) == ("her own one", 0o600)
    for name, password in written:
        assert log_in(daemon, name.lstrip("'"), password).token
        assert password not in daemon.log


def test_the_audit_log_says_who_and_from_where_and_holds_no_secret(daemon, stack):
    earlier = len(audit(daemon))
    operate(daemon, "account", "add", "Lee", "--password", "first secret")
    operate(daemon, "account", "reset", "Lee", "--password", "second secret")
    made = operate(daemon, "account", "token", "Lee")
    enter(stack, daemon, "x", jwt=(jwt := token(sub="max", name="Max")))
    for name, proof in [
        ("Lee", {"password": "third secret"}),
        ("fourth secret", {"password": "Lee", "create": False}),
        ("Lee", {"token": made + "x"}),
        ("Lee", {"jwt": jwt + "x"}),
    ]:
        with suppress(Refused):
            enter(stack, daemon, name, **proof)
    daemon.fetch("/admin/online", {"Authorization": "Bearer fifth secret"})
    attempt(daemon, "room", "close", "999")

    events = audit(daemon)[earlier:]
    assert [(it["action"], it.get("name") or it.get("command")) for it in events] == [
        ("sign_up", "Lee"),
        ("operator", "POST /admin/accounts"),
        ("operator", "PUT /admin/password"),
        ("operator", "POST /admin/tokens"),
        ("sign_up", "Max"),
        ("login_failed", "Lee"),
        *[("login_failed", None)] * 3,
        ("operator_refused", None),
        ("operator", "DELETE /admin/rooms/999"),
    ]
    assert {(it["address"], it["level"]) for it in events} == {("127.0.0.1", "info")}
    assert ("Lee" in events[2]["message"], events[-1]["status"]) == (True, "404")
    for secret in " secret", made, jwt, read_secret(daemon.data):
        assert secret not in daemon.log

    assert run_cli("delete", "account", "Lee", "--data", daemon.data).returncode == 0
    eventually(lambda: audit(daemon)[-1]["action"] == "account_deleted")


def test_a_json_log_that_would_be_lost_is_refused(tmp_path):
    twistd, *rest = Daemon(tmp_path).command
    command = [twistd, *JSON_LOG, "--logfile", "log", *rest]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "give -n, and no --logfile" in done.stderr
