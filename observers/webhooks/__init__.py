"""Posts the journal's milestones to URLs, as Standard Webhooks specifies."""

from collections.abc import Callable, Sequence
from functools import partial

from gameserver.observers.webhooks.messages import delivery_of
from gameserver.observers.webhooks.sender import Sender
from gameserver.protocol import Core, Envelope, JournalObserver, Milestone, WebhookTable, sql


class Webhooks:
    """Each receiver has its own queue and its own sender, so none waits for another."""

    hears = ()

    def __init__(self, core: Core) -> None:
        for table in core.webhooks:
            _Queue(core, table)
            core.database.every_poll(Sender(core, table).send_due)

    def __call__(self, envelope: Envelope) -> None:
        """The queues read the journal instead."""


class _Queue(JournalObserver):
    """Stores a delivery for each milestone that the receiver wants, however that answers."""

    batch = 100

    def __init__(self, core: Core, table: WebhookTable) -> None:
        self.name = f"webhook {table.label}"
        super().__init__(core)
        self._table = table

    async def handle(self, milestones: Sequence[Milestone]) -> Callable[[sql.Connection], None]:
        now, table = self.core.time.wall(), self._table
        made = (delivery_of(each, now) for each in milestones if each.kind in ("ended", "turn"))
        wanted = [each for each in made if each.type in table.events]
        return partial(sql.deliveries.add, webhook=table.label, deliveries=wanted)
