"""Takes back what a room was about to tell of a match that could not be stored."""

from collections.abc import Container
from itertools import zip_longest

from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms.bus import Job
from gameserver.framework.rooms.events import Ended, Envelope, Recorded, Shown
from gameserver.framework.storage.unstorable import UNSTORABLE
from gameserver.framework.values import replace

_NOT_STORED = Refusal(Code.FAILED, "That could not be stored, so the match is aborted.")


def retracted(batch: list[Job], matches: Container[str]) -> list[Job]:
    """Their moves are refused and told to nobody, and they end as the store has them."""

    def is_lost(job: Job | None) -> bool:
        if not isinstance(job, Envelope) or not isinstance(job.event, Recorded | Shown):
            return False
        return job.room is not None and job.room.match is not None and job.room.match.id in matches

    def corrected(job: Job, following: Job | None) -> Job:
        if not isinstance(job, Envelope):  # an answer comes just before the events that it caused
            is_plain = len(job[1]) == 1 and isinstance(job[1][0], int | None)
            is_acknowledgement = is_plain and is_lost(following)
            return (job[0], (_NOT_STORED,)) if is_acknowledgement else job
        if isinstance(event := job.event, Ended) and event.match.id in matches:
            return replace(job, event=Ended(event.match, UNSTORABLE))
        return job

    return [
        corrected(job, after) for job, after in zip_longest(batch, batch[1:]) if not is_lost(job)
    ]
