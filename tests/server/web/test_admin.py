"""The operator's commands and the leaderboard, on one standing daemon."""

import stat
from http.client import HTTPConnection

import pytest
from click.testing import CliRunner

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.codecs.native.client import Refused as LoginRefused
from gameserver.codecs.xmlbot.client import Refused, XmlBotClient
from gameserver.server.web.admin import SECRET_FILE
from gameserver.tools.cli import main
from tests.support.daemon import Daemon, listen, run_cli


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    config = listen("web", trace=True, registration="closed") + listen("xmlbot", move_time=77)
    with Daemon(tmp_path_factory.mktemp("daemon"), config) as daemon:
        yield daemon


def attempt(daemon, *args, data=None, **options):
    where = ["--server", daemon.url, "--data", str(data or daemon.data)]
    return CliRunner().invoke(main, [*args, *where], **options)


def operate(daemon, *args, **options):
    result = attempt(daemon, *args, **options)
    assert result.exit_code == 0, result.output
    return result.stdout.strip()


def enrol(daemon, name):
    operate(daemon, "account", "add", name)
    return operate(daemon, "account", "token", name)


def seated(stack, daemon, name, **extras):
    bot = stack.enter_context(XmlBotClient(daemon["xmlbot"]))
    bot.hello(name, **extras)
    return bot


def log_in(daemon, name, password):
    with NativeClient(daemon.url) as client:
        client.hello(name, password=password)
        return client.welcome


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer "}, {"Authorization": "\xe9"}])
def test_nothing_is_done_without_the_secret_even_on_loopback(daemon, headers):
    link = HTTPConnection(*daemon["web"], timeout=20)
    link.request("POST", "/admin/accounts", '{"name": "intruder", "password": "x"}', headers)
    assert link.getresponse().status == 401
    link.close()
    assert "intruder" not in operate(daemon, "account", "list")


def test_the_secret_is_private_and_never_logged(daemon):
    token = enrol(daemon, "discreet")
    secret = daemon.data / SECRET_FILE
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert "/admin/tokens" in daemon.log
    assert secret.read_text().strip() not in daemon.log
    assert token not in daemon.log


def test_a_configuration_with_no_known_port_asks_for_the_server(daemon):
    assert "Give --server" in run_cli("account", "list", "--config", daemon.config).stderr


def test_another_data_folder_is_refused_in_one_line(daemon, tmp_path):
    assert "Cannot read" in attempt(daemon, "announce", "x", data=tmp_path).stderr
    (tmp_path / SECRET_FILE).write_text("0" * 32)
    assert "not this daemon's secret" in attempt(daemon, "announce", "x", data=tmp_path).stderr


def test_a_reset_replaces_the_password_and_revokes_tokens(daemon, stack):
    made_up = operate(daemon, "account", "add", "Tõnu").split()[-1]
    token = operate(daemon, "account", "token", "Tõnu")
    assert log_in(daemon, "Tõnu", made_up).player.name == "Tõnu"

    operate(daemon, "account", "reset", "Tõnu", "--password", input="renewed!\nrenewed!\n")

    assert log_in(daemon, "Tõnu", "renewed!").player.name == "Tõnu"
    with pytest.raises(LoginRefused, match="wrong"):
        log_in(daemon, "Tõnu", made_up)
    with pytest.raises(Refused, match="token is unknown"):
        seated(stack, daemon, "x", token=token)


def test_revoking_tokens_keeps_the_password(daemon, stack):
    operate(daemon, "account", "add", "leaky", "--password", "kept as it is")
    token = operate(daemon, "account", "token", "leaky")
    operate(daemon, "account", "revoke", "leaky")
    with pytest.raises(Refused, match="token is unknown"):
        seated(stack, daemon, "x", token=token)
    assert log_in(daemon, "leaky", "kept as it is").player.name == "leaky"


@pytest.mark.parametrize("command", ["account reset", "account revoke", "delete account"])
def test_ending_an_accounts_sessions_ends_its_socket_and_its_seats_secret(daemon, stack, command):
    thief, other, later = (stack.enter_context(NativeClient(daemon.url)) for _ in range(3))
    secret = thief.hello("x", token=enrol(daemon, name := f"before {command}")).secret
    other.hello("other")
    other.join(thief.create_room("gomoku").room.id)
    for client in thief, other:
        client.do("ready")

    where = ["--data", str(daemon.data)] + ["--server", daemon.url] * command.startswith("account")
    assert CliRunner().invoke(main, [*command.split(), name, *where]).exit_code == 0

    assert thief.wait_for(notices.Farewell).type == "superseded"
    assert later.hello("x", secret=secret).player.guest


def test_a_reserved_room_seats_its_players_in_order_and_closing_aborts(daemon, stack):
    token = enrol(daemon, "holder")
    opened = operate(daemon, "room", "open", "paper_soccer", "holder", "visitor")
    room = opened.split()[1]
    assert "77 s a move" in opened
    assert "(holder), (visitor)" in operate(daemon, "room", "list")
    with pytest.raises(Refused, match="no seat reserved"):
        seated(stack, daemon, "holder", room=room)

    visitor = seated(stack, daemon, "visitor")
    holder = seated(stack, daemon, "any name", token=token)
    assert (holder.params().begin, visitor.params().begin) == (True, False)
    operate(daemon, "room", "close", room)

    assert visitor.opponent().reason == "stopped"
    assert daemon.match_of("holder")["status"] == "aborted"


def test_the_announcement_greets_whoever_comes(daemon):
    operate(daemon, "announce", "Finals at 5 <b>")
    assert log_in(daemon, "reader", None).announcement == "Finals at 5 <b>"
    operate(daemon, "announce", "")
    assert not log_in(daemon, "reader", None).announcement


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["room", "close", "999"], "no such room"),
        (["room", "open", "chess", "a", "b"], "no such game"),
        (["room", "open", "gomoku", "a"], "not for 1 players"),
        (["room", "open", "gomoku", "a", "a"], "must differ"),
        (["room", "open", "maze", "a", "b", "--listener", "xmlbot"], "carry maze are: web"),
        (["account", "add", "twice", "twice"], "already"),
        (["account", "add", "bell\a"], "control characters"),
        (["account", "add", "x", "--password", "1234567"], "8 characters"),
        (["account", "token", "nobody"], "no account called nobody"),
        (["announce", "x" * 1001], "1,000 characters"),
    ],
)
def test_a_bad_request_gets_one_line(daemon, args, complaint):
    result = attempt(daemon, *args)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert complaint in result.stderr


def test_the_leaderboard_rates_accounts_and_is_the_same_after_a_restart(daemon, stack):
    assert b"Nobody is rated" in daemon.fetch("/leaderboard/gomoku")[1]
    names = "<i>stays</i>", "leaves"
    tokens = [enrol(daemon, name) for name in names]
    for kind in "no moves", "played", "forfeit":
        if kind == "forfeit":
            operate(daemon, "room", "open", "gomoku", *names)
        bots = [seated(stack, daemon, "x", game="gomoku", token=token) for token in tokens]
        for step, bot in enumerate(bots):
            bot.params()
            if kind == "played":
                if step:
                    bot.opponent()
                bot.move([step, 0])
        bots[1].close()
        daemon.match_of("leaves")
        bots[0].close()

    board = daemon.get("/api/leaderboard/gomoku")
    assert [(p["name"], p["wins"]) for p in board["players"]] == [(names[0], 2), (names[1], 0)]
    assert daemon.get("/api/leaderboard/gomoku?offset=1")["players"] == board["players"][1:]
    assert b"&lt;i&gt;stays&lt;/i&gt;" in daemon.fetch("/leaderboard")[1]
    assert daemon.get("/api/leaderboard/paper_soccer")["players"] == []
    assert daemon.fetch("/leaderboard/chess")[0] == daemon.fetch("/api/leaderboard/x")[0] == 404
    assert daemon.restart().get("/api/leaderboard/gomoku") == board
