"""A Dask cluster as a pool. Each of its worker processes trains one slice at a time."""

import pickle
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future
from distributed.comm import get_address_host

from paretoscope.engine.clock import awake
from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers import remote
from paretoscope.engine.search.workers.connecting import connect
from paretoscope.engine.training.devices import Device
from paretoscope.engine.training.slices import Outcome, Slice

PIECE = 8 * 2**20
ROLL_CALL = 1.0
"""Seconds between looks at who has joined or left."""


class _Member:
    """One of the cluster's workers. A thread gives it the data, and then its slices."""

    def __init__(self, client: Client, address: str, card: int) -> None:
        self.client, self.address, self.card = client, address, card
        self.device: Device | None = None
        """Known once it is ready."""
        self.ticket: int | None = None
        self.inbox = SimpleQueue[Slice | None]()
        self._asked: Future[Any] | None = None

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._asked = self.client.submit(function, *arguments, workers=[self.address], pure=False)
        return self._asked.result()

    def serve(self, info: DataInfo, wanted: str, tell: Callable[[object], None]) -> None:
        try:
            release = version("paretoscope")
            kind, name, has_data = self.call(remote.greet, release, wanted, self.card, info.id)
            if not has_data:
                self._send(info)
            tell(Device(kind, name))
            while work := self.inbox.get():
                tell(
                    pickle.loads(self.call(remote.train, pickle.dumps(replace(work, device=kind))))
                )
        except (Exception, CancelledError) as error:
            tell(error)

    def _send(self, info: DataInfo) -> None:
        """Pixels and labels. File names, paths and tables stay here."""
        folder = catalog.folder_of(info.id)
        for file in (folder / "index.npz", *folder.glob("*.bin")):
            with file.open("rb") as opened:
                for offset in range(0, file.stat().st_size, PIECE):
                    self.call(remote.receive, info.id, file.name, offset, opened.read(PIECE))
        nameless = {"findings": (), "sources": (), "options": DataOptions(), "grouping": None}
        bare = info.model_copy(update=nameless | {"proposed_groupings": ()})
        self.call(remote.receive, info.id, "info.json", 0, bare.model_dump_json().encode())

    def dismiss(self) -> None:
        self.inbox.put(None)
        if self._asked:
            self._asked.cancel()


class ClusterPool:
    def __init__(self, settings: Settings, info: DataInfo) -> None:
        warnings.filterwarnings("ignore", "Sending large graph")  # checkpoints are meant to be
        self._settings, self._info = settings, info
        self._client = connect(str(settings.cluster))
        self._members: dict[str, _Member] = {}
        self._barred: dict[str, object] = {}
        """Workers that could not be made ready, or that hang, each with the cause."""
        self._news = SimpleQueue[tuple[_Member, object]]()
        self._called = -ROLL_CALL
        self.device = Device("cpu", "a cluster")

    @property
    def size(self) -> int:
        return sum(each.device is not None for each in self._members.values())

    @property
    def busy(self) -> set[int]:
        return {each.ticket for each in self._members.values() if each.ticket is not None}

    def _free(self) -> _Member | None:
        return next((m for m in self._members.values() if m.device and m.ticket is None), None)

    def has_room(self, alone: bool = False) -> bool:
        return self._free() is not None

    def submit(self, ticket: int, work: Slice, alone: bool = False) -> None:
        member = self._free()
        assert member
        member.ticket = ticket
        member.inbox.put(work)

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        outcomes = self._roll_call() if awake() > self._called + ROLL_CALL else []
        with suppress(Empty):
            outcomes += self._heard(*self._news.get(timeout=timeout))
            while True:
                outcomes += self._heard(*self._news.get_nowait())
        return outcomes

    def _heard(self, member: _Member, news: object) -> list[tuple[int, Outcome]]:
        if self._members.get(member.address) is not member:
            return []
        if isinstance(news, Device):
            member.device, self.device = news, news._replace(name=f"{news.name} in a cluster")
            return []
        if isinstance(news, Outcome) and member.ticket is not None:
            ticket, member.ticket = member.ticket, None
            if news.failure and not news.diverged and member.device and member.device.kind != "cpu":
                self._restart(member)  # its card's context may be spoilt
            return [(ticket, news)]
        if not member.device:
            self._barred[member.address] = news
        return self._lose(member)

    def _lose(self, member: _Member) -> list[tuple[int, Outcome]]:
        self._members.pop(member.address).dismiss()
        lost = Outcome(failure="Its worker left the cluster; memory may be short.", doubtful=True)
        return [] if member.ticket is None else [(member.ticket, lost)]

    def _roll_call(self) -> list[tuple[int, Outcome]]:
        self._called = awake()
        try:
            present = set(self._client.nthreads())
        except Exception as error:  # Dask has many kinds for a connection that is gone
            raise UserError(
                f"The cluster at {self._settings.cluster} is gone ({error}). Resume the run when "
                "it is back, or with another --cluster, or with --cluster none."
            ) from error
        if present and all(isinstance(self._barred.get(each), Exception) for each in present):
            raise UserError(f"No worker of the cluster can train. {self._barred[min(present)]}")
        gone = [each for each in self._members.values() if each.address not in present]
        outcomes = [outcome for member in gone for outcome in self._lose(member)]
        for address in sorted(present - self._members.keys() - self._barred.keys()):
            if len(self._members) < (self._settings.workers or len(present)):
                self._admit(address)
        return outcomes

    def _admit(self, address: str) -> None:
        host = get_address_host(address)
        taken = {m.card for m in self._members.values() if get_address_host(m.address) == host}
        member = _Member(self._client, address, next(n for n in count() if n not in taken))
        self._members[address] = member
        given = (self._info, self._settings.device, lambda news: self._news.put((member, news)))
        threading.Thread(target=member.serve, args=given, daemon=True).start()

    def abandon(self, ticket: int) -> None:
        member = next(each for each in self._members.values() if each.ticket == ticket)
        self._restart(member, "It hangs.")

    def _restart(self, member: _Member, bar: str = "") -> None:
        """Only a worker that has a nanny can be. It comes back under a new address."""
        if bar or self._client.scheduler_info(-1)["workers"].get(member.address, {}).get("nanny"):
            self._barred[member.address] = bar
            self._lose(member)
            restart = partial(self._client.restart_workers, [member.address])
            threading.Thread(target=restart, daemon=True).start()

    def close(self) -> None:
        self._client.close()
