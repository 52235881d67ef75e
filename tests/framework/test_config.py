import pytest

from gameserver.framework.config import make_plan
from gameserver.framework.settings import ConfigError
from tests.support.daemon import listen
from tests.support.needs import ROOT


def plan(tmp_path, text, encoding="utf-8", newline="\n", **flags):
    file = tmp_path / "gameserver.toml"
    file.write_text(text, encoding=encoding, newline=newline)
    return make_plan(file, **flags)


def test_defaults_listen_on_loopback():
    assert [(each.name, each.endpoint, each.game) for each in make_plan().listeners] == [
        ("web", "tcp:8400:interface=127.0.0.1", None),
        ("superlab", "tcp:8401:interface=127.0.0.1", "maze"),
        ("xmlbot", "tcp:8402:interface=127.0.0.1", "paper_soccer"),
        ("gomokujson", "tcp:8403:interface=127.0.0.1", "gomoku"),
        ("objectpackets", "tcp:8404:interface=127.0.0.1", "coin_race"),
    ]


def test_the_example_is_sound():
    assert "whist" in make_plan(ROOT / "examples/gameserver.toml").plugins.games


def test_host_moves_the_default_endpoints():
    assert make_plan(host="::1").listeners[0].endpoint == r"tcp:8400:interface=\:\:1"


def test_paths_are_relative_to_the_file(tmp_path):
    (tmp_path / "rules.py").write_text((ROOT / "examples/connect4.py").read_text())
    made = plan(
        tmp_path, 'data = "here"\ngames = ["rules.py"]\n' + listen("xmlbot", game="connect4")
    )
    assert made.data == tmp_path / "here"
    assert [each.game for each in made.listeners] == ["connect4"]


def test_listener_keys_override_the_games_own_table(tmp_path):
    table = "[options.gomoku]\nsize = 19\nexactly_five = true\n"
    web, gomoku = plan(tmp_path, table + listen("web") + listen("gomokujson", size=9)).listeners
    assert dict(web.options["gomoku"]) == {"size": 19, "exactly_five": True}
    assert dict(gomoku.options["gomoku"]) == {"size": 9, "exactly_five": True}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    assert plan(tmp_path, 'data = "mängud"\n', encoding, newline).data.name == "mängud"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (listen("web", origins=["example.org"]), "as a scheme and a host"),
        (listen("web", origins=["https://example.org/game"]), "as a scheme and a host"),
        (listen("web", origins=["https://*.example.org"]), "as a scheme and a host"),
        (listen("web", hosts=["https://example.org"]), "as a name alone"),
        (listen("web", trusted_proxies=["nginx"]), r"\[\[listen\]\] 1: trusted_proxies"),
    ],
)
def test_a_setting_that_could_never_work_is_refused_with_the_cure(tmp_path, text, complaint):
    with pytest.raises(ConfigError, match=complaint):
        plan(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_rule_module_in_another_encoding_is_told_to_be_utf8(tmp_path, encoding):
    (tmp_path / "rules.py").write_text('\n\nname = "mäng"\n', encoding)
    with pytest.raises(ConfigError, match="Save the file as UTF-8"):
        make_plan(games=[tmp_path / "rules.py"])


def test_legacy_encoding_is_named_rather_than_guessed(tmp_path):
    with pytest.raises(ConfigError, match="line 2 is not UTF-8"):
        plan(tmp_path, '\ndata = "mängud"\n', "cp1252")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("data = ", "Invalid value"),
        ("dat = 'x'", "unknown key 'dat'. Did you mean 'data'?"),
        ("[listen]\nprotocol = 'web'", "write [[listen]]"),
        ("[limits]\nroom = 1", "limits.room: unknown key"),
        ("[limits]\nrooms = 0", "limits.rooms: Input should be greater than or equal to 1"),
        ("[options.chess]", "unknown game 'chess'"),
        ("games = ['absent.py']", "absent.py: there is no such file"),
        (listen("irc"), "unknown protocol 'irc'. There are: gomokujson, "),
        (listen("xmlbot", movetime=1), "unknown key 'movetime'. Did you mean 'move_time'?"),
        (listen("xmlbot", move_time=-1), "move_time: Input should be greater than 0"),
        (listen("xmlbot", move_time="5s"), "move_time: Input should be a valid number"),
        (listen("xmlbot", width=7), "width: Input should be a multiple of 2"),
        (listen("xmlbot", goal=8), "the goal must be narrower"),
        (listen("xmlbot", directions=[1] * 8), "directions: give eight different numbers"),
        (listen("xmlbot", encoding="utf-16"), "does not extend ASCII"),
        (listen("xmlbot", encoding="klingon"), "is not a known encoding"),
        (listen("xmlbot", room_size=1), "room_size: paper_soccer needs 2 players"),
        (
            listen("xmlbot", game="maze"),
            "xmlbot cannot carry maze: the protocol seats exactly two players",
        ),
        (listen("superlab", game="coin_race"), "the protocol needs the action move(x, y)"),
        (listen("superlab", room_size=128), "room_size: Input should be less than or equal to 127"),
        (listen("superlab", maps="absent"), "absent cannot be read"),
        ("[[listen]]\ngame = 'maze'", "[[listen]] 1: protocol: Field required"),
        ("[[listen]]\nprotocol = 'native'", "give an endpoint"),
    ],
)
def test_wrong_setting_gets_one_line_that_names_it(tmp_path, text, complaint):
    with pytest.raises(ConfigError) as error:
        plan(tmp_path, text)
    assert complaint in str(error.value)
    assert "\n" not in str(error.value)


def test_any_text_takes_variables_from_the_environment(tmp_path, monkeypatch):
    secret = 'a "secret" with ${PORT}, $${ and \\1 in it'
    for name, value in {"PORT": "81", "VAULT": secret, "SITE": "example.org"}.items():
        monkeypatch.setenv(name, value)
    auth = '[auth]\naudience = "a"\nsecret = "${VAULT}"\n'
    web = listen("web", "tcp:${PORT}${PORT}", origins=["https://${SITE}"])
    made = plan(tmp_path, 'data = "$${PORT} $PORT $$"\n' + auth + web)
    assert made.file.auth.secret.get_secret_value() == secret
    assert made.data.name == "${PORT} $PORT $$"
    (listener,) = made.listeners
    assert (listener.endpoint, listener.settings.origins) == ("tcp:8181", ("https://example.org",))


@pytest.mark.parametrize(
    ("secret", "words"),
    [
        ("${GAMESERVER_AUTH_SECRET_FROM_THE_VAULT}", "variable GAMESERVER_AUTH_.* is not set"),
        ("${GAMESERVER_AUTH_SECRET:-hunter2-hunter2}", "write a variable as"),
        ("hunter2-hunter2-hunter2-hunter2-${", "write a variable as"),
        ("${EMPTY}", "32 characters"),
    ],
)
def test_a_variable_that_is_missing_never_becomes_the_secret(tmp_path, monkeypatch, secret, words):
    monkeypatch.setenv("EMPTY", "")
    with pytest.raises(ConfigError, match=f"auth: .*{words}") as caught:
        plan(tmp_path, f'[auth]\naudience = "a"\nsecret = "{secret}"')
    assert "hunter2" not in str(caught.value)
