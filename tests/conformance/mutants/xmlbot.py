"""Mutants of each element and attribute that our writer gives a message with no additions."""

from functools import partial

from lxml import etree

from gameserver.codecs.xmlbot.codec import encode
from gameserver.codecs.xmlbot.messages import (
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    LoggedError,
    Move,
    Params,
)
from gameserver.framework.conformance import Such
from tests.conformance.mutants.mutant import Mutant
from tests.conformance.proxy import always, drop, swap

MAP = {"width": 10, "height": 8, "goal": 2}
ENTRIES = Move("1", (1,), time="0:01.00"), LoggedError("A", "No.")
MODELS = {
    "server": {
        "accepted": Confirmation("1"),
        "refused": Confirmation("1", "No."),
        "params": Params("1", MAP, -1, begin=True),
        "move": Move("1", (1,)),
        "game-over": GameOver("1", "A"),
        "games": Games("1", ("A vs. B",)),
        "log": Log("1", ENTRIES, ("A", "B"), MAP, begin="A", winner="A"),
    },
    "client": {
        "hello": Hello("1", "player", "A"),
        "accepted": Confirmation("1"),
        "move": Move("1", (1,)),
    },
}

ALLOWED = {
    "The original does not say what an id holds": ["* *.@id retyped"],
    "The original states no use for a client's id (XB-12)": ["client *.@id *"],
    "It is free text, which may be a number too": [
        "server refused.refused retyped",
        "server log.error retyped",
        "client hello.name retyped",
    ],
    "The original shows one time, and gives no format (XB-20)": ["server log.move/@time retyped"],
    "Only a finished game has a winner, and a server need not list those": ["server log.winner *"],
}


def other_type(text):
    return "many" if text.lstrip("-").isdecimal() else "12345"


def change_attribute(change, name, element):
    value = element.attrib.pop(name)
    if change != "dropped":
        element.set(*((f"{name}s", value) if change == "renamed" else (name, other_type(value))))


def change_element(change, element):
    if change == "dropped":
        element.getparent().remove(element)
    elif change == "renamed":
        element.tag += "s"
    else:
        element.text = other_type(element.text)


def tree(message):
    return etree.fromstring(encode(message))


def paths(element, prefix=""):
    """Each in XPath, with whether it holds a value."""
    yield from ((f"{prefix}@{name}", True) for name in element.attrib)
    for child in element:
        yield prefix + child.tag, bool(child.text)
        yield from paths(child, f"{prefix}{child.tag}/")


def edited(path, change, message):
    root = tree(message)
    for found in root.xpath(path):
        if isinstance(found, str):
            change_attribute(change, found.attrname, found.getparent())
        else:
            change_element(change, found)
    return etree.tostring(root, encoding="utf-8")


def messages_like(model, path="."):
    def test(message):
        if type(message) is not type(model):
            return False
        is_same_answer = bool(getattr(message, "refusal", 0)) == bool(getattr(model, "refusal", 0))
        return is_same_answer and tree(message).xpath(path)

    return Such(path, test)


def mutants_of(sender, name, model):
    whole = messages_like(model)
    yield Mutant(sender, name, "dropped", whole, always(drop(whole)))
    for path, has_value in dict(paths(tree(model))).items():
        target = messages_like(model, path)
        for change in ["dropped", "renamed"] + ["retyped"] * has_value:
            fault = always(swap(target, partial(edited, path, change)))
            yield Mutant(sender, f"{name}.{path}", change, target, fault)


MUTANTS = [
    mutant
    for sender, models in MODELS.items()
    for name, model in models.items()
    for mutant in mutants_of(sender, name, model)
]
