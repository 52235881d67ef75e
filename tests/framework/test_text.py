import pytest

from gameserver.framework.text import printable

FAMILY = "\U0001f469\u200d\U0001f469\u200d\U0001f467"
WALES = "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"


@pytest.mark.parametrize(
    "name", [FAMILY, WALES, "\u0645\u06cc\u200c\u0631", "山田\u3000太郎", "\U0001fae8"]
)
def test_names_in_any_script_are_printed_as_they_are(name):
    assert printable(f"{name}\n") == f"{name}\\n"


@pytest.mark.parametrize(
    "text", ["\x1b[2J", "\x9b", "a\u202eb", "A\u200dda", "\u2028", "\U000e0067", "\ud800"]
)
def test_what_steers_a_terminal_or_hides_in_a_name_is_escaped(text):
    assert printable(text) == ascii(text)[1:-1]
