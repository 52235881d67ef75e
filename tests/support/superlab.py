"""A blocking `superlab` client."""

from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import Frame, Join, JoinReply
from gameserver.protocol import StreamClient


class SuperLabClient(StreamClient[Frame, Frame]):
    def __init__(self, address: tuple[str, int], timeout: float | None = 10.0) -> None:
        super().__init__(address, FrameDecoder(from_server=True), encode, timeout)

    def join(self, name: str, picture: int = 0) -> JoinReply:
        self.send(Join(name.encode(), picture))
        return self.expect(JoinReply)
