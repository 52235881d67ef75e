"""Which games the built-in bot can search. In the others it plays at random."""

from gameserver.framework.rules.declaration import Rules


def why_no_search(rules: Rules) -> str | None:
    if rules.has_secrets:
        return "it has secrets"
    if rules.game.__private_attributes__:
        return "it has private attributes, which the daemon does not send"
    return None
