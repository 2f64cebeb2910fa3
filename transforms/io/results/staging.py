"""The hidden folder in which a new result waits, and the guards on moving it out."""

import contextlib
import os
import random
import re
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import apache_beam as beam

from ...base.errors import BeamcountError, UsageError
from ...base.workers import Workers
from ..scratch import CLAIM, ENDED, KEEP, Scratch, discard, private_folder
from ..stores import storage

STAGING = ".beamcount-"
_CLAIM = re.compile(rf"{STAGING}\w+/{CLAIM}(\d+)\S*")
_CLAIM_SECONDS = 3600  # Far longer than a commit takes, so an older claim is a dead run's.


@dataclass(frozen=True)
class Staged:
    """Workers write files into `staging`, and `publish` makes some of them the result."""

    name: str
    staging: str
    overwrite: bool
    prefix: str  # Of the staging folders of all runs into this destination.

    def new_path(self) -> str:
        """Each attempt of a step writes its own file, so a retry never meets a half-written one."""
        return self._in_staging(uuid.uuid4().hex)

    @contextlib.contextmanager
    def _replacing(self, moves: dict[str, str], check: Callable[[], None]) -> Iterator[bool]:
        """Guards the steps that replace a result file by file. Says if this is their first attempt.

        From here on, the staged files outlive any failure.
        """
        claim, keep = self._claim(), self._in_staging(KEEP)
        if first := not storage.exists(keep):
            try:
                check()
            except UsageError:
                storage.delete([claim])
                raise
            storage.write(keep, os.fsencode("".join(f"{a}\t{b}\n" for a, b in moves.items())))
            if not (staged := self._staged()) >= set(moves) or self._in_staging(ENDED) in staged:
                storage.delete([keep])
                raise self._removed()
        try:
            yield first
        except OSError as error:
            way_on = f"the new result is safe: make the moves that {keep} lists"
            raise OSError(f"{error.strerror or error}; {way_on}") from error

    def _in_staging(self, name: str) -> str:
        return storage.join(self.staging, name)

    def _staged(self) -> set[str]:
        return set(map(self._in_staging, storage.files_below(self.staging)))

    def _removed(self) -> BeamcountError:
        return BeamcountError(f"the temporary files for {self.name} were removed")

    def _claim(self) -> str:
        """Object stores have no locks. A run goes on if it sees no claim but its own."""
        parent, _, mine = self.staging.rpartition("/")
        for attempt in range(6):
            # Under a new name, so that giving way never drops the claim of an earlier attempt.
            claim = self._in_staging(f"{CLAIM}{int(time.time())}-{uuid.uuid4().hex}")
            storage.write(claim, b"")
            rivals = [
                storage.join(parent, match[0])
                for match in map(_CLAIM.fullmatch, storage.files_below(parent, self.prefix))
                if match
                and not match[0].startswith(mine)
                and time.time() - int(match[1]) < _CLAIM_SECONDS
            ]
            if not rivals:
                return claim
            storage.delete([claim])
            time.sleep(random.uniform(0, 0.2 * 2**attempt))
        raise BeamcountError(
            f"another run is writing to {self.name}: if none is, delete {rivals[0]}"
        )


def new_staging(parent: str, prefix: str, pipeline: beam.Pipeline) -> str:
    cleanup, remote = Scratch.of(pipeline).cleanup, storage.is_remote(parent)
    if not remote:
        os.makedirs(parent, exist_ok=True)
        if Workers.of(pipeline).local:
            return cleanup.enter_context(private_folder(parent, prefix))
    # Later runs do not sweep this folder away, since its job may outlive this process.
    staging = storage.join(parent, prefix + uuid.uuid4().hex)
    if not remote:
        os.mkdir(staging)
    cleanup.callback(discard, staging)
    return staging
