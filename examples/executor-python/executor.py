"""A Python agent's tool executor, in the basic form of the `fathom exec` protocol.

    fathom compare --base main --executor "python3 examples/executor-python/executor.py"

Scenarios that need other tools are listed as skipped.
"""

import itertools
import json
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Message = dict[str, Any]

ROOT = Path(os.environ.get("FATHOM_ROOT", ".")).resolve()


def resolve_in_root(path: str) -> Path:
    resolved = (ROOT / path).resolve()
    if not resolved.is_relative_to(ROOT):
        raise PermissionError(f"{path} is outside the root directory")
    return resolved


def read_file(path: str, start_line: int = 1, line_count: int | None = None) -> str:
    with resolve_in_root(path).open(encoding="utf-8") as file:
        end = None if line_count is None else start_line - 1 + line_count
        lines = itertools.islice(file, start_line - 1, end)
        return "".join(f"{number:4} | {line}" for number, line in enumerate(lines, start_line))


def write_file(path: str, content: str) -> str:
    target = resolve_in_root(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    return f"Wrote {target.write_bytes(content.encode())} bytes"


def search_files(pattern: str, path: str = ".") -> str:
    expression, start = re.compile(pattern), resolve_in_root(path)
    files = [start] if start.is_file() else sorted(start.rglob("*"))
    return "".join(
        f"{file}:{number}:{line}\n"
        for file in files
        if file.is_file() and not file.is_symlink()
        for number, line in enumerate(file.read_text("utf-8", "replace").splitlines(), 1)
        if expression.search(line)
    )


READERS: dict[str, Callable[..., str]] = {"file_read": read_file, "grep": search_files}
TOOLS: dict[str, Callable[..., str]] = {**READERS, "file_write": write_file}


def run_call(call: Message, parallel: bool) -> Message:
    name = call["function"]["name"]
    result: Message = {"id": call["id"], "success": False, "parallel": parallel}
    result["start_ns"] = time.perf_counter_ns()
    if name not in TOOLS:
        result.update(content=f"unknown tool {name}", code="unknown_tool")
    else:
        try:
            result.update(content=TOOLS[name](**json.loads(call["function"]["arguments"])), success=True)
        except Exception as error:  # report the exception in this call's result
            result["content"] = f"{type(error).__name__}: {error}"
    result["end_ns"] = time.perf_counter_ns()
    return result


def run_batch(pool: ThreadPoolExecutor, calls: list[Message]) -> list[Message]:
    """Run adjacent read-only calls concurrently and all other calls sequentially, preserving order."""
    results: list[Message] = []
    for reads, adjacent_calls in itertools.groupby(calls, lambda call: call["function"]["name"] in READERS):
        group = list(adjacent_calls)
        if reads and len(group) > 1:
            results += pool.map(lambda call: run_call(call, parallel=True), group)
        else:
            results += [run_call(call, parallel=False) for call in group]
    return results


def main() -> None:
    with ThreadPoolExecutor(max_workers=16) as pool:
        for line in sys.stdin.buffer:
            if line.strip():
                print(json.dumps(run_batch(pool, json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
