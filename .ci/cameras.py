#!/usr/bin/env python3
"""Compares inkhull's VMD cameras with those of another player.

Usage: cameras.py INKHULL CAMERAS.json
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

TOLERANCE = 0.01  # in metres, in unit directions and in degrees


def camera_at(program: str, file: Path, frame: float) -> list[list[float]]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "joints.json")
        subprocess.run([program, "export", "--camera", file, "--time", str(frame / 30), "--joints", out], check=True)
        camera = json.loads(out.read_text())["camera"]
    return [camera["eye"], camera["forward"], camera["up"], [camera["fov"]]]


def main(program: str, expected: str) -> int:
    cases, failed = json.loads(Path(expected).read_text()), 0
    for case in cases:
        found = camera_at(program, Path(expected).parent / case["file"], case["frame"])
        wanted = [case["eye"], case["forward"], case["up"], [case["fov_y_degrees"]]]
        if not all(math.dist(a, b) <= TOLERANCE for a, b in zip(found, wanted)):
            failed += 1
            print(f"{case['file']} at frame {case['frame']}: {found}, not {wanted}")
    print(f"{len(cases) - failed} cameras passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
