import pytest

from gameserver import Action, Ask, Drawing, Game, Image, Rect, action, player_name
from gameserver.framework.rules import images
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import with_names
from gameserver.testing import Match, RuleError, check
from tests.support.relay_race import RelayRace

WIN = Action("win", {})


class Plain(Game):
    name = "plain"
    seats = ("one", "other")

    @action
    def win(self, turn):
        turn.win()


def test_only_pictures_that_are_in_the_folder_are_images(tmp_path):
    folder = tmp_path / "images"
    (folder / "deeper.png").mkdir(parents=True)
    for name in ("a.PNG", ".hidden.png", "notes.txt", "deeper.png/b.png", "../outside.png"):
        (folder / name).write_text(name)
    (folder / "out.png").symlink_to(tmp_path / "outside.png")
    (folder / "in.png").symlink_to(folder / "a.PNG")
    found = images.Images([folder, tmp_path / "missing"])
    assert found.read("a.PNG") == found.read("in.png") == (b"a.PNG", "image/png")
    for name in (".hidden.png", "notes.txt", "deeper.png/b.png", "../outside.png", "out.png"):
        assert found.read(name) is None
    (folder / "a.PNG").unlink()
    assert found.read("a.PNG") is None


def test_an_image_that_is_too_large_is_refused(tmp_path):
    (tmp_path / "big.png").write_bytes(bytes(images.MAX_BYTES + 1))
    with pytest.raises(TypeError, match=r"big\.png is over 4 MiB"):
        images.Images([tmp_path])


def test_names_are_filled_in_once():
    text = f"{player_name(1)}, {player_name(0)}, {player_name(2)}"
    assert with_names(text, ["\\1", "{player 0}"]) == "{player 0}, \\1, {player 2}"


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (Rect(0, 0, 1, 1, then=[Image(0, 0, 1, 1, "gone.png")]), "no image 'gone.png'"),
        (Rect(0, 0, 1, 1, action=WIN, then=[Rect(0, 0, 1, 1)]), "not both"),
        (Rect(0, 0, 1, 1, ask=[Ask("x", "X")]), "needs an action"),
    ],
)
def test_a_shape_that_cannot_work_is_the_games_fault(shape, words):
    class Drawn(Plain):
        def drawing(self, seat):
            return Drawing(1, 1, [shape])

    with pytest.raises(RuleError, match=words):
        Match(Drawn).drawing()


class Wordless(Plain):
    def move_text(self, seat, action):
        return 7


def test_check_tries_the_words_of_each_move():
    with pytest.raises(AssertionError, match="move_text must give text"):
        check(Wordless, matches=3)


def test_how_to_play_is_text():
    class Listed(Plain):
        how_to_play = ("Win.",)

    with pytest.raises(TypeError, match="how_to_play"):
        Rules(Listed)


class Forgetful(RelayRace):
    def move_text(self, seat, action=None):
        return action.name


def test_check_tries_the_words_of_a_timeout():
    with pytest.raises(AssertionError, match=r"(?s)no attribute 'name'.*wait.*match.move_text\(\)"):
        check(Forgetful, matches=20, steps=200, allow_endless=True)
