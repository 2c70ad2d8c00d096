"""Runs one workload of a peer's script. Usage: one_workload.py SCRIPT WORKLOAD ROWS [ARGUMENT ...]"""
import pathlib
import runpy
import sys
from collections.abc import Callable
from typing import Any

script, wanted, rows, *arguments = sys.argv[1:]
sys.path[0] = str(pathlib.Path(script).parent)

import common
import orders

orders.ROWS = int(rows)
orders.RANGE["id"] = (1, orders.ROWS)
measure = common.Peer.measure


def measure_if_wanted(peer: common.Peer, workload: str, run: Callable[[], Any], **options: Any) -> None:
    if workload == wanted:
        measure(peer, workload, run, **options)
    elif "before" in options:
        options["before"]()  # The script's clean-up drops what this makes.


common.Peer.measure = measure_if_wanted
sys.argv = [script, *arguments]
runpy.run_path(script, run_name="__main__")
