import pytest
from twisted.internet.task import Clock

from gameserver.server.web.spool import Spool, SpoolFull

MIB = 1024 * 1024


class Keeper:
    def __init__(self, folder):
        self.clock = Clock()
        self.spool = Spool(folder, self.clock)

    def add(self, name, source, size=1, lifetime=100):
        with (self.spool.folder / name).open("wb") as file:
            file.truncate(size)
        self.spool.keep(name, source, lifetime)

    @property
    def names(self):
        return sorted(path.name for path in self.spool.folder.iterdir())


@pytest.fixture
def keeper(tmp_path):
    return Keeper(tmp_path / "spool")


def test_an_address_makes_room_at_its_own_expense(keeper):
    keeper.add("honest", "b")
    for number in range(6):
        keeper.add(str(number), "a", 60 * MIB)
        keeper.spool.touch("0")
    assert keeper.names == ["0", "3", "4", "5", "honest"]


def test_when_all_is_full_whoever_holds_most_pays(keeper):
    keeper.add("honest", "b", 10 * MIB)
    for number in range(40):
        keeper.add(str(number), f"address {number % 10}", 60 * MIB)
    assert "honest" in keeper.names
    assert len(keeper.names) <= 1 + 1024 // 60


def test_a_file_that_is_being_sent_stays_and_still_counts(keeper):
    streams = []
    for number in range(4):
        keeper.add(str(number), "a", 60 * MIB)
        streams.append(keeper.spool.stream(str(number)))
    with pytest.raises(SpoolFull):
        keeper.add("4", "a", 60 * MIB)
    del streams[1:]
    keeper.clock.pump([30] * 5)
    assert keeper.names == ["0"]
