#!/usr/bin/env python3
"""Times inkhull beside Bevy on the same crowds. docs/performance.md says how to run it.

Usage: versus.py INKHULL BEVY_CROWD MODELS_DIR

Bevy gets the better of two thread settings. A scene counts only if inkhull's picture is that of its
`compute` pipeline. Needs Pillow.
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageChops


class Scene(NamedTuple):
    file: str
    scale: float
    clip: int
    instances: int
    msaa: int
    goal: float

    def flags(self) -> list[object]:
        """The flags that both programs take."""
        crowd = ["--scale", self.scale, "--count", self.instances, "--spacing", 1]
        return [*crowd, "--clip", self.clip, "--msaa", self.msaa]


SCENES = [
    Scene("Mannequin.glb", 1, 13, 1, 1, 3),
    Scene("Mannequin.glb", 1, 13, 100, 1, 15),
    Scene("Mannequin.glb", 1, 13, 1000, 1, 60),
    Scene("Mannequin.glb", 1, 13, 1000, 4, 30),
    Scene("Mannequin.glb", 1, 13, 10000, 1, 120),
    Scene("Fox.glb", 0.01, 2, 10000, 1, 50),
    Scene("CesiumMan.glb", 1, 0, 1000, 1, 55),
    Scene("AnimeBoyWalk.gltf", 1, 0, 100, 4, 10),
    Scene("AnimeBoyWalk.gltf", 1, 0, 1000, 4, 40),
]
BEVY_THREADS: list[list[str]] = [[], ["--threads", "8", "--executor", "single"]]


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def time_inkhull(program: str, model: Path, scene: Scene, *flags: object) -> tuple[float, Image.Image]:
    """The mean frame time, and the last frame, from the camera that the Bevy program uses."""
    side = max(math.ceil(math.sqrt(scene.instances)), 2)
    view = ["--eye", f"0,{0.55 * side + 0.8},{1.05 * side}", "--target", "0,0.8,0", "--fov", 45]
    look = ["--style", "genshin", "--set", "outline.units=pixels", "--size", "1920x1080"]
    with tempfile.TemporaryDirectory() as scratch:
        report, picture = Path(scratch, "report.json"), Path(scratch, "frame.png")
        outputs = ["--json", report, "--screenshot", picture]
        run(program, "bench", model, *scene.flags(), *view, *look, *outputs, "--warmup", 5, *flags)
        return json.loads(report.read_text())["frame_ms"]["mean"], Image.open(picture).convert("RGB")


def time_bevy(program: str, model: Path, scene: Scene) -> float:
    length = ["--frames", max(12, min(200, 40_000 // scene.instances)), "--warmup", 5]
    command = [program, "--model", model, *scene.flags(), "--outline-mode", "hull", *length]
    return min(float(json.loads(run(*command, *threads))["mean_ms"]) for threads in BEVY_THREADS)


def share_that_differs(first: Image.Image, second: Image.Image) -> float:
    """The share of pixels that differ by more than 8/255 in any channel."""
    red, green, blue = ImageChops.difference(first, second).split()
    largest = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    return sum(largest.histogram()[9:]) / (first.width * first.height)


def main(inkhull: str, bevy: str, models: str) -> int:
    missed = 0
    for scene in SCENES:
        model = Path(models, scene.file)
        _, unculled = time_inkhull(inkhull, model, scene, "--frames", 2, "--pipeline", "compute")
        _, picture = time_inkhull(inkhull, model, scene, "--frames", 2)
        ours, _ = time_inkhull(inkhull, model, scene, "--seconds", 3)
        theirs = time_bevy(bevy, model, scene)
        same = share_that_differs(picture, unculled) <= 0.005
        missed += theirs / ours < scene.goal or not same
        print(
            f"{scene.file} x {scene.instances}, MSAA {scene.msaa}: inkhull {ours:.2f} ms, Bevy {theirs:.2f} ms,",
            f"{theirs / ours:.1f}x (goal {scene.goal}x){'' if same else ', but the picture differs'}",
            flush=True,
        )
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
