"""`python -m gameserver` is the `gameserver` command."""

from gameserver.tools.cli import main

if __name__ == "__main__":
    main(prog_name="gameserver")
