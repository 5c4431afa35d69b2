"""Solves and links conda packages: conda.py CHANNEL CACHE STAGING PREFIX SPEC...

Prints "done total" as packages are linked. rattler checks each against the hash in the index.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve
from rattler.install import InstallerReporter


class Counter(InstallerReporter):
    def __init__(self, total: int) -> None:
        self.done = 0
        self.total = total

    def show(self) -> None:
        os.write(sys.stdout.fileno(), f"{self.done} {self.total}\n".encode())

    def on_transaction_start(self, total_operations: int) -> None:
        self.show()

    def on_link_complete(self, index: int) -> None:
        self.done += 1
        self.show()


async def main(channel: str, cache: str, staging: str, prefix: str, *specs: str) -> None:
    gateway = Gateway(cache_dir=Path(cache, "index"))
    records = await solve([channel], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(
        records,
        staging,
        cache_dir=Path(cache, "packages"),
        alternative_target_prefix=prefix,
        execute_link_scripts=False,
        reporter=Counter(len(records)),  # type: ignore[abstract]  # The other methods rightly do nothing.
    )


status = 0
try:
    asyncio.run(main(*sys.argv[1:]))
except Exception as error:
    print(error, file=sys.stderr, flush=True)
    status = 1
# rattler's threads may still be calling into Python, which an orderly exit would tear down under them.
os._exit(status)
