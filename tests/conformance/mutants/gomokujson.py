"""Mutants of each message's model, less the fields that we have added to the original's."""

import json
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import get_args
from urllib.parse import parse_qsl, urlencode

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.scalars import Shape
from gameserver.framework.conformance import Such, like, matches
from gameserver.framework.conformance.web import Request, Response
from tests.conformance.mutants.mutant import Mutant
from tests.conformance.proxy import always, drop, swap

ALLOWED = {
    "The original does not say when this message is sent": [
        f"server {action} dropped"
        for action in ("error", "toast", "Invitation", "onlineInfo", "countdown", "refreshRoom")
    ],
    "The original's userInfo with the whole record has no userName": [
        "server userInfo.userName dropped",
        "server userInfo.userName renamed",
    ],
    "The original states no rule for a client's numbers, and its page has no quotes": [
        "client drop.[xy] retyped",
        "client getRoomList.page retyped",
        "client joinRoom.roomId retyped",
    ],
}


def paths(model):
    """Keys from the top down. An array stands for each of its items."""
    for name, field in model.model_fields.items():
        if field.default is not None:
            yield (name,)
            inner = field.annotation
            while items := get_args(inner):
                inner = items[0]
            if isinstance(inner, type) and issubclass(inner, Shape):
                yield from ((name, *path) for path in paths(inner))


def holders(value, path):
    """The objects that have the path's last key."""
    if isinstance(value, list):
        return [found for item in value for found in holders(item, path)]
    if not isinstance(value, dict) or path[0] not in value:
        return []
    return holders(value[path[0]], path[1:]) if path[1:] else [value]


def other_type(value):
    if not isinstance(value, str):
        return json.dumps(value)
    return int(value) if value.isdecimal() else {"true": True, "false": False}.get(value, 0)


def edited(path, change, message):
    message, key = deepcopy(message), path[-1]
    for holder in holders(message, path):
        value = holder.pop(key)
        if change != "dropped":
            holder.update({f"{key}s": value} if change == "renamed" else {key: other_type(value)})
    return message


def mutants_of(sender, name, pattern, its_paths):
    yield Mutant(sender, name, "dropped", pattern, always(drop(pattern)))
    for path in its_paths:
        target = Such("", lambda it, path=path: matches(pattern, it) and holders(it, path))
        for change in ("dropped", "renamed", "retyped"):
            fault = always(swap(target, partial(edited, path, change)))
            yield Mutant(sender, ".".join([name, *path]), change, target, fault)


def mutants_of_model(sender, model):
    action = model.model_fields["action"].default
    if model is not notices.Login:
        yield from mutants_of(sender, action, {"action": action}, paths(model))
        return
    for flag, more in ("true", [("time",)]), ("false", []):
        pattern = {"action": action, "isLogin": flag}
        yield from mutants_of(sender, f"login({flag})", pattern, [*paths(model), *more])


def mutants_of_body(sender, name, target, keys, changes, read, write):
    def edit(key, change, message):
        return replace(message, body=write(edited((key,), change, read(message.body))).encode())

    yield Mutant(sender, name, "dropped", target, always(drop(target)))
    for key in keys:
        for change in changes:
            fault = always(swap(target, partial(edit, key, change)))
            yield Mutant(sender, f"{name}.{key}", change, target, fault)


def mutants_of_login():
    for kind, key in ("ok", "uuid"), ("error", "msg"):
        reply = like(Response, body=Such("", lambda body, key=key: f'"{key}"'.encode() in body))
        keys, changes = ("action", "type", key), ("dropped", "renamed", "retyped")
        name = f"reply({kind})"
        yield from mutants_of_body("server", name, reply, keys, changes, json.loads, json.dumps)
    post, keys = like(Request, method="POST"), ("type", "user", "pass")
    changes = "dropped", "renamed"  # a form has no types
    yield from mutants_of_body("client", "form", post, keys, changes, read_form, urlencode)


def read_form(body):
    return dict(parse_qsl(body.decode()))


SENT = {
    "server": notices.Notice.__subclasses__(),
    "client": (
        requests.Login2,
        requests.GetRoomList,
        requests.JoinRoom,
        requests.Prepare,
        requests.Drop,
    ),
}
MUTANTS = [
    *mutants_of_login(),
    *(m for sender, models in SENT.items() for it in models for m in mutants_of_model(sender, it)),
]
