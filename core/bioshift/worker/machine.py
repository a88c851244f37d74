"""The devices and workers that a study or a model runs on."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from bioshift.errors import UserError

MOST_LOCAL_WORKERS = 256


@dataclass(frozen=True)
class Machine:
    """Where a study runs. None of this is part of a result's id."""

    device: str = "auto"
    threads: int | None = None
    cluster: str | None = None  # local:N, or a Dask scheduler's address
    gpus: int | None = None  # as many local workers, with one GPU each

    @property
    def local_workers(self) -> int:
        """How many workers to start here. 0 without a cluster, or with a running one."""
        asked = re.fullmatch(r"local:\s*(\d{1,9})", (self.cluster or "").strip().lower())
        several_gpus = self.gpus if self.gpus and self.gpus > 1 else 0
        return int(asked[1]) if asked else several_gpus

    @property
    def uses_dask(self) -> bool:
        return bool(self.cluster or self.local_workers)

    def check(self) -> None:
        if self.gpus and (self.cluster or self.device not in ("auto", "cuda")):
            raise UserError("--gpus chooses the devices and starts the workers. Give it alone.")
        is_address = re.fullmatch(r"(tcp|tls)://\S+:\d+/?", (self.cluster or "").strip())
        if self.uses_dask and not is_address and not 0 < self.local_workers <= MOST_LOCAL_WORKERS:
            raise UserError(
                f"The cluster cannot be {self.cluster or self.gpus!r}. Give local:N for 1 to "
                f"{MOST_LOCAL_WORKERS} workers here, or a scheduler's tcp://HOST:PORT or "
                "tls://HOST:PORT."
            )
        if self.uses_dask and not all(map(find_spec, ("distributed", "cryptography"))):
            raise UserError(
                "Several workers need Dask, which is not installed. "
                "Install it with: pip install 'bioshift[cluster]'"
            )
