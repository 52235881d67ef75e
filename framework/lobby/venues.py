"""The terms on which the listeners open rooms, by name."""

from gameserver.framework.refusals import Refuse
from gameserver.framework.rooms.commands import OpenRoom, QuickJoin
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.venue import RoomSettings, Venue
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage.records import RoomTerms


class Venues:
    def __init__(self) -> None:
        self.by_name: dict[str, Venue] = {}

    def add(self, venue: Venue) -> None:
        self.by_name[venue.name] = venue

    def chosen(self, command: OpenRoom | QuickJoin) -> Venue | None:
        """Raises `Refuse` if the player's own choices are not allowed."""
        venue = self.by_name.get(command.venue)
        return venue and venue.choosing(command.options, command.time_control)

    def of_stored(self, terms: RoomTerms, rules: Rules) -> Venue:
        """On the listener's terms as they are now, if it is still there."""
        venue = self.by_name.get(terms.venue) or Venue(
            terms.venue, rules, rules.default_options, Policy(terms.policy), RoomSettings()
        )
        try:
            return venue.choosing(terms.choices, terms.time_control)
        except Refuse:  # the game no longer opens these options
            return venue
