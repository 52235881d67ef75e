"""`guests = false`, for one listener and for all."""

import pytest

from gameserver.codecs.native.client import NativeClient
from gameserver.codecs.native.client import Refused as NativeRefused
from gameserver.codecs.xmlbot.client import Refused, XmlBotClient
from gameserver.codecs.xmlbot.messages import Confirmation, Hello
from gameserver.tools.cli.admin import Admin, Server
from tests.support.daemon import eventually, listen
from tests.support.plugins import Netcat
from tests.support.rig import Rig


def test_guests_are_refused_on_every_listener_that_does_not_ask_for_them(
    start_daemon, stack, lines_env
):
    tables = listen("web") + listen("xmlbot") + listen("xmlbot", guests=True) + listen("lines")
    daemon = start_daemon("guests = false\n" + tables, env=lines_env)
    admin = Admin(Server(daemon.url), daemon.data)
    admin.ask("POST", "accounts", name="Ada", password="long enough")
    token = admin.ask("POST", "tokens", name="Ada")["token"]

    def bot(listener="xmlbot"):
        return stack.enter_context(XmlBotClient(daemon[listener]))

    for proof in {}, {"secret": "made up"}:
        with pytest.raises(NativeRefused, match="Guests cannot play"):
            stack.enter_context(NativeClient(daemon.url, 30)).hello("Bo", **proof)
    for extras in {}, {"resume": "made up"}:
        with pytest.raises(Refused):
            bot().hello("Bo", **extras)
    for shown in None, token:
        (watcher := bot()).send(Hello("1", "observer", "Ada", token=shown))
        assert (watcher.expect(Confirmation).refusal is None) == (shown is not None)
    plugin = stack.enter_context(Netcat(daemon["lines"]))
    assert "Guests cannot play" in plugin.ask("hello Bo gomoku")

    bot().hello("Ada", token=token)
    bot("xmlbot-2").hello("Cy")
    assert daemon.match_of("Ada", over=False)["players"] == ["Ada", "Cy"]


def test_one_listener_that_refuses_guests_decides_for_those_that_do_not_say(start_daemon, stack):
    daemon = start_daemon(
        listen("web", guests=False) + listen("xmlbot") + listen("xmlbot", guests=True)
    )
    with pytest.raises(Refused, match="Guests cannot play"):
        stack.enter_context(XmlBotClient(daemon["xmlbot"])).hello("Bo")
    stack.enter_context(XmlBotClient(daemon["xmlbot-2"])).hello("Bo")
    eventually(lambda: "Guests are refused on: web, xmlbot\n" in daemon.log)


def test_guests_at_the_top_decides_for_those_that_do_not_say():
    rig = Rig("guests = true\n" + listen("web", guests=False) + listen("xmlbot"))
    assert [each.plan.guests for each in rig.listeners.values()] == [False, True]
