"""Plants a sample of `cargo mutants` in a copy of the tree. Each lies dormant unless $MUTANT is its number.

A function gets a changed copy of its body at its start, so one build serves for all. That cannot be done to a
`const fn`, or to one that returns an `impl` type; those are left out.
"""

import json
import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suite import cargo_build

FILES = [
    "sw/ape/tao/src/front/*.rs",
    "sw/ape/tao/src/back/**/*.rs",
    "sw/host/bus/src/serial/*.rs",
    "sw/net/src/*.rs",
    "sw/afapi/src/wire/**/*.rs",
    "sw/msm/src/{protocol,link}/**/*.rs",
    "sw/tnt/src/{server,client}/*.rs",
    "sw/tnt/src/{wire,channel,relay}.rs",
]
CALL = "crate::mutant::<"
SWITCH = """
fn mutant<const NUMBER: usize>() -> bool {
    use std::{env, fs::File, io::Write, sync::OnceLock};
    static IS_CHOSEN: [OnceLock<bool>; 4096] = [const { OnceLock::new() }; 4096];
    *IS_CHOSEN[NUMBER].get_or_init(|| {
        let log = env::var("REACHED").ok().and_then(|path| File::options().append(true).open(path).ok());
        log.map(|mut log| log.write(format!("{NUMBER}\\n").as_bytes()));
        env::var("MUTANT").is_ok_and(|chosen| chosen == NUMBER.to_string())
    })
}
"""


@dataclass
class Mutant:
    name: str
    file: str
    start: int
    """The byte at which its function's body starts."""
    body: bytes


def candidates(tree: Path) -> list[Mutant]:
    command = ["cargo", "mutants", "--workspace", "--list", "--json", *(f"--file={glob}" for glob in FILES)]
    listed = [it for it in json.loads(subprocess.check_output(command, cwd=tree)) if it["function"]]
    lines = {file: (tree / file).read_text("utf-8").splitlines(keepends=True) for file in {it["file"] for it in listed}}

    def span(of: dict[str, Any], file: str) -> list[int]:
        ends = ((of["span"][end]["line"] - 1, of["span"][end]["column"] - 1) for end in ("start", "end"))
        return [len("".join([*lines[file][:line], lines[file][line][:column]]).encode()) for line, column in ends]

    def function(of: dict[str, Any]) -> tuple[str, int]:
        return of["file"], span(of["function"], of["file"])[0]

    bodies = {function(it): span(it, it["file"]) for it in listed if it["genre"] == "FnValue"}
    found = []
    for it in (it for it in listed if function(it) in bodies):
        (file, head), source = function(it), "".join(lines[it["file"]]).encode()
        (start, end), (left, right) = bodies[file, head], span(it, file)
        if b"const fn" not in source[head:start] and "impl " not in it["function"]["return_type"]:
            body = source[start:left] + it["replacement"].encode() + source[right:end]
            found.append(Mutant(it["name"], file, start, body))
    return found


def write(path: Path, original: bytes, mutants: dict[int, Mutant]) -> dict[int, range]:
    """Gives the bytes that each mutant has in the file."""
    text, copied, places = b"", 0, {}
    for number, mutant in sorted(mutants.items(), key=lambda it: it[1].start):
        text, copied = text + original[copied : mutant.start], mutant.start
        planted = b"if %s%d>() { return { %s\n}; }\n" % (CALL.encode(), number, mutant.body)
        places[number] = range(len(text), len(text) + len(planted))
        text += planted
    path.write_bytes(text + original[copied:])
    return places


def is_planted(path: Path) -> bool:
    return path.suffix == ".rs" and any(it in path.read_text("utf-8") for it in (CALL, SWITCH))


def plant(tree: Path, seed: int, count: int) -> tuple[list[tuple[int, str]], int]:
    """Builds the tree with `count` mutants that compile. Gives them, and how many there were to choose from."""
    everything = candidates(tree)
    by_file = defaultdict[str, dict[int, Mutant]](dict)
    for number, mutant in enumerate(random.Random(seed).sample(everything, 3 * count // 2), start=1):
        by_file[mutant.file][number] = mutant
    for crate in {glob.partition("/src/")[0] for glob in FILES}:
        with (tree / crate / "src/lib.rs").open("a", encoding="utf-8") as root:
            root.write(SWITCH)

    originals = {file: (tree / file).read_bytes() for file in by_file}
    places = {file: write(tree / file, originals[file], by_file[file]) for file in by_file}
    while errors := cargo_build(tree)[1]:
        spans = [span for error in errors for span in error["spans"] if span["is_primary"]]
        for span in spans:
            while span["expansion"]:
                span.update(span["expansion"]["span"])
        broken = {
            (span["file_name"], number)
            for span in spans
            for number, place in places.get(span["file_name"], {}).items()
            if span["byte_start"] in place
        }
        if not broken:
            raise SystemExit("".join(error["rendered"] for error in errors))
        for file, number in broken:
            del by_file[file][number]
        places |= {file: write(tree / file, originals[file], by_file[file]) for file, _ in broken}
    viable = sorted((number, mutant.name) for mutants in by_file.values() for number, mutant in mutants.items())
    return viable[:count], len(everything)
