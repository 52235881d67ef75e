"""What a contest bot in Python imports: `gameserver.contests.entrant`."""
