"""`POST /api/qr`: the QR code of the address at which a room's code is typed in already.

It is a POST, so that the code is in no proxy's log. No room is looked up, so it tells a guesser
nothing.
"""

import segno
from pydantic import BaseModel, Field

from gameserver.framework.storage.sql.codes import LENGTHS, LETTERS
from gameserver.framework.wire.http import Request, Response
from gameserver.server.replays.service import problem

_LONGEST_ORIGIN = 120
_MASK = 2
"""Any mask can be read. Trying all eight would take most of the time."""


class Wish(BaseModel):
    code: str = Field(pattern=f"^[{LETTERS}]{{{LENGTHS[0]},{LENGTHS[-1]}}}$")
    prefix: str = Field(default="/", max_length=80, pattern="^/([A-Za-z0-9._~%-]+/)*$")
    """The path of the front page. A proxy need not tell it, but the page knows it."""


def respond(request: Request) -> Response:
    """The listener has held the `Origin` against its `hosts` and `origins` by now."""
    wish, origin = Wish.model_validate_json(request.body), request.headers.get("origin", "")
    if not origin.startswith(("http://", "https://")) or len(origin) > _LONGEST_ORIGIN:
        return problem(400, "Only a page of this site can ask for a QR code.")
    address = f"{origin}{wish.prefix}join#{wish.code}"
    matrix = segno.make_qr(address, error="m", mask=_MASK).matrix
    return Response.json({"address": address, "rows": ["".join(map(str, row)) for row in matrix]})
