from gameserver.codecs.native import notices, requests
from gameserver.framework.wire.trace import redacted


def test_credentials_are_never_shown():
    hello = requests.Hello(name="Ada", password="hunter2")
    assert redacted(hello, False).startswith(
        "Hello(type='hello', name='Ada', password=…, create=False"
    )


def test_a_game_with_secrets_shows_only_structure():
    act = requests.Act(id=4, action="play", args={"card": "ace"})
    assert redacted(act, False) == "Act(id=4, type='act', action='play', args={card='ace'})"
    assert redacted(act, True) == "Act(id=4, type='act', action=…, args=…)"
    assert "ace" not in redacted(notices.View(view={"id": "ace"}), True)


def test_with_secrets_a_dict_shows_only_its_type():
    assert redacted({"type": "dealt", "ace": 1}, True) == "{type='dealt', …}"
