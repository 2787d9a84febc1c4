"""The Dask engine, on a worker. It shares no disk with home: files come with the job, results go back."""

import asyncio
import pickle
import tempfile
import uuid
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from distributed import Queue, get_client

from industrynav_ros import __version__
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.resources import cache_dir, keep_latest, mark_used
from industrynav_ros.harness.remote import RemoteCall, proxy
from industrynav_ros.navigation.campaign import Campaign, Job, Key
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.local import run_job
from industrynav_ros.navigation.manifest import sha256
from industrynav_ros.navigation.planners.prompt import prompt_source
from industrynav_ros.navigation.planners.registry import planner_code
from industrynav_ros.navigation.planners.runner import Backends
from industrynav_ros.navigation.records import Ending, Episode
from industrynav_ros.navigation.rows import code_hashes
from industrynav_ros.render.pool import RendererPool

CAMPAIGN, _FOLDER = "campaign", "folder"
MAX_RECEIVED, MAX_RECEIVED_BYTES = 1_000, 2**30
"""Of the files that a worker keeps in its cache."""
_PATIENCE = 120
"""Seconds of silence after which home is taken to be gone."""
_PIECE = 4 * 2**20
_stage = RendererPool()


@dataclass(frozen=True)
class Parcel:
    job: Job
    home: str
    record: bool
    version: str
    world: bytes
    prompt: str | None
    code: dict[str, bytes]
    """The files of a user's planner, its own first. One inside a package must be installed on the workers."""
    code_hashes: dict[str, str | None]


@dataclass(frozen=True)
class Letter:
    key: Key
    sender: str
    call: RemoteCall


def pack(job: Job, home: str, record: bool) -> Parcel:
    planner = job.agent.planner_name
    where = planner.rpartition(":")[0]
    in_package = "." in where and not where.lower().endswith(".py")
    code = {} if in_package else {file.name: content for file, content in planner_code(planner).items()}
    prompt = prompt_source(job.agent) if job.agent.prompt else None
    return Parcel(
        job, home, record, __version__, job.world_file.read_bytes(), prompt, code, code_hashes(planner)
    )


def run_parcel(packed: bytes) -> IndustryNavError | None:
    """An error that the user can act on is returned, so that the cluster's logs get no traceback for it."""
    parcel: Parcel = pickle.loads(packed)
    try:
        job, exchange = unpack(parcel), _Post(parcel).exchange
        with tempfile.TemporaryDirectory(prefix="industrynav-") as scratch:
            folder = cast(
                EpisodeFolder, _FolderAtHome(proxy(EpisodeFolder, _FOLDER, exchange), Path(scratch))
            )
            if not folder.is_scored():  # A worker may have died just after finishing it.
                campaign = proxy(Campaign, CAMPAIGN, exchange)
                run_job(job, folder, campaign, _stage, _backends(parcel.home), parcel.record)
    except IndustryNavError as error:
        return error
    return None


@lru_cache(maxsize=4)
def _backends(_home: str) -> Backends:
    return Backends()


def unpack(parcel: Parcel) -> Job:
    if parcel.version != __version__:
        raise InputError(f"A worker has industrynav_ros {__version__}. Install {parcel.version} there too.")
    changes = {}
    if parcel.prompt is not None:
        changes["prompt"] = str(_received({"prompt.j2": parcel.prompt.encode()}))
    if parcel.code:
        changes["planner"] = f"{_received(parcel.code)}:{parcel.job.agent.planner_name.rpartition(':')[2]}"
    agent = parcel.job.agent.model_copy(update=changes)
    for part, here in code_hashes(agent.planner_name).items():
        if here != parcel.code_hashes.get(part, here):
            planner = parcel.job.agent.planner
            raise InputError(
                f"A worker has other code for {planner} ({part}). Install the same version there."
            )
    return replace(parcel.job, agent=agent, world_file=_received({"world.yaml": parcel.world}))


def _received(files: dict[str, bytes]) -> Path:
    """Keep the files together under their content's hash, and give the path of the first."""
    folder = cache_dir() / "received" / sha256(b"".join(files.values()))[:32]
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_atomically(folder / name, content)
            keep_latest(filter(Path.is_file, folder.parent.rglob("*")), MAX_RECEIVED, MAX_RECEIVED_BYTES)
        mark_used(folder / name)
    return folder / next(iter(files))


class _Post:
    """Calls home through the scheduler, and waits, so that a reply is stored there before it is used."""

    def __init__(self, parcel: Parcel) -> None:
        self._key, self._name = parcel.job.key, f"industrynav-{uuid.uuid4().hex}"
        self._home, self._replies = Queue(parcel.home, get_client()), Queue(self._name, get_client())

    def exchange(self, call: RemoteCall) -> Any:
        self._home.put(pickle.dumps(Letter(self._key, self._name, call)))
        try:
            return pickle.loads(self._replies.get(timeout=_PATIENCE))
        except (TimeoutError, asyncio.TimeoutError):
            raise IndustryNavError("The machine that started the run no longer answers.") from None


class _FolderAtHome:
    """An episode folder whose bag is recorded here, and sent whole before the episode counts as done."""

    def __init__(self, home: EpisodeFolder, scratch: Path) -> None:
        self._home, self.bag = home, scratch / "bag"

    def __getattr__(self, method: str) -> Any:
        return getattr(self._home, method)

    def finish(self, episode: Episode, ending: Ending) -> None:
        for path in sorted(self.bag.glob("*")):
            with path.open("rb") as file:
                while piece := file.read(_PIECE):
                    self._home.add_to_bag(path.name, file.tell() - len(piece), piece)
        self._home.finish(episode, ending)
