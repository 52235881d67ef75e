"""Makes `gameserver` a subcommand of twistd."""

from twisted.application.service import ServiceMaker

gameserver = ServiceMaker(
    "gameserver", "gameserver.server.daemon.tap", "A multi-protocol game server.", "gameserver"
)
