from hypothesis import given
from hypothesis import strategies as st

from gameserver.framework.wire.byte_queue import ByteQueue

sizes = st.integers(0, 5) | st.integers(0, 1500)


@given(st.lists(st.tuples(st.sampled_from(["add", "add", "peek", "drop"]), sizes), max_size=40))
def test_it_gives_what_one_buffer_would(steps):
    queue, model = ByteQueue(), b""
    for number, (step, size) in enumerate(steps):
        if step == "add":
            piece = bytes((number + each) % 251 for each in range(size))
            queue.add(piece)
            model += piece
        else:
            front = queue.peek(size)
            assert front == model[:size]
            if step == "drop":
                queue.drop(len(front))
                model = model[size:]
        assert queue.size == len(model)
    assert (queue.take_all(), queue.size, queue.peek(1)) == (model, 0, b"")


def test_a_single_piece_is_not_copied():
    queue, piece = ByteQueue(), bytes(1000)
    queue.add(piece)
    assert queue.take_all() is piece
