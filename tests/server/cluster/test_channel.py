from hypothesis import given
from hypothesis import strategies as st
from twisted.internet.task import Clock

from gameserver.server.cluster.channel import Channel


class LossyRedis:
    def __init__(self):
        self.in_flight = []

    def name(self, *parts):
        return parts

    def tell(self, _publish, _channel, batch):
        self.in_flight.append(batch.split("\t", 2)[2])


def test_after_a_loss_a_backlog_goes_in_small_steps():
    redis = LossyRedis()
    sender = Channel(1, redis, Clock(), lambda: True)
    for _ in range(1000):
        sender.send(2, "x" * 1000)
    for _ in range(3):
        redis.in_flight.clear()
        sender.acknowledge(2, 0)
    assert 0 < sum(map(len, redis.in_flight)) < 100_000


def test_a_long_message_goes_in_small_batches_and_arrives_whole():
    redis, read = LossyRedis(), []
    sender = Channel(1, redis, Clock(), lambda: True)
    receiver = Channel(2, None, Clock(), lambda: True)
    sent = [["first"], ["é" * 200_000, "x"], ["last"]]
    for fields in sent:
        sender.send(2, *fields)
    sender.flush()
    for batch in redis.in_flight:
        assert len(batch) < 40_000
        receiver.unpack(1, batch, lambda node, fields: read.append(fields))
    assert read == sent


@given(st.lists(st.sampled_from(["send", "flush", "deliver", "lose", "beat"]), max_size=60))
def test_messages_arrive_in_order_and_once_each_whatever_is_lost(steps):
    redis, read, sent = LossyRedis(), [], []
    sender = Channel(1, redis, Clock(), lambda: True)
    receiver = Channel(2, None, Clock(), lambda: True)
    for step in [*steps, *["flush", *["deliver"] * 60, "beat", "beat"] * 3]:
        if step == "send":
            sent.append([str(len(sent)), "text"])
            sender.send(2, *sent[-1])
        elif step == "flush":
            sender.flush()
        elif step == "beat":
            sender.acknowledge(2, receiver.receipts().get(1, 0))
        elif redis.in_flight:
            batch = redis.in_flight.pop(0)
            if step == "deliver":
                receiver.unpack(1, batch, lambda node, fields: read.append(fields))
        assert read == sent[: len(read)]
    assert read == sent
    assert not sent or sender._routes[2].batches == []
