"""Holds docs/architecture.md's layout: includes point down, and no files call each other in a circle."""

import graphlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAY_INCLUDE = {
    "base": [],
    "model": ["base"],
    "parsers": ["base", "model"],
    "analyzers": ["base", "model"],
    "render": ["base", "model"],
    "pipeline": ["base", "model", "parsers", "analyzers"],
    "cli": ["base", "model", "pipeline", "render"],
    "workloads": ["base", "model", "parsers"],
}


def wrong_includes():
    for folder, allowed in MAY_INCLUDE.items():
        sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cu", ".cuh")]
        assert sources, f"{folder} has no source"
        for path in sources:
            for header, top in re.findall(r'^#include "((\w+)/[^"]+)"', path.read_text(), re.MULTILINE):
                if top != folder and top not in allowed:
                    yield f"{path.relative_to(ROOT)} includes {header}"


def objects(build):
    """Each source file of the product, with the object that it was compiled to."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        compiled = Path(entry["directory"], words[words.index("-o") + 1])
        if source.is_relative_to(ROOT) and not source.is_relative_to(ROOT / "tests") and compiled.exists():
            yield str(source.relative_to(ROOT)), compiled


def circles(build):
    home, uses = {}, {}
    for source, compiled in objects(build):
        symbols = subprocess.run(["nm", "-gP", compiled], check=True, capture_output=True, text=True).stdout
        for name, kind, *_ in map(str.split, symbols.splitlines()):
            if kind == "U":
                uses.setdefault(source, set()).add(name)
            elif kind in "TDRB":
                home[name] = source
    assert len(uses) > 100, "the build is incomplete"
    calls = {
        source: {home[name] for name in names if name in home} - {source} for source, names in uses.items()
    }
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        yield "these call each other in a circle: " + " <- ".join(error.args[1])


if __name__ == "__main__":
    faults = [*wrong_includes(), *circles(Path(sys.argv[1]))]
    sys.exit("\n".join(faults) if faults else 0)
