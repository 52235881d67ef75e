"""Skips for cases that depend on how many rooms the server opens, as `-o rooms` tells it."""

from gameserver.framework.conformance.trial import Skip


def need_one_room(rooms: int) -> None:
    if rooms > 1:
        raise Skip("It needs a server with one room.")


def need_several_rooms(rooms: int) -> None:
    if rooms == 1:
        raise Skip("It needs a server with several rooms, and -o rooms=N to say how many.")
