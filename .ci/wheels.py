"""Fail unless what an installer would choose today needs no compiler, on Windows or any Mac."""

import subprocess
import sys

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin")
PYTHONS = ("3.11", "3.13")
# Pure Python, though published only as source.
PURE = ("configurable-objects", "python-weka-wrapper3", "simple-data-flow", "simple-range")


def resolve(*args: str, pins: str | None = None) -> subprocess.CompletedProcess[str]:
    command = ["uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate", *args]
    return subprocess.run(command, input=pins, capture_output=True, text=True)


def problem(platform: str, python: str) -> str:
    """An installer takes the newest version even if it must compile it, so choose first."""
    target = ["--python-platform", platform, "--python-version", python]
    chosen = resolve("pyproject.toml", "--all-extras", *target)
    if chosen.returncode:
        return chosen.stderr
    pins = "\n".join(pin for pin in chosen.stdout.split() if pin.partition("==")[0] not in PURE)
    checked = resolve("-", "--no-deps", "--only-binary", ":all:", *target, pins=pins)
    return checked.stderr if checked.returncode else ""


if __name__ == "__main__":
    found = {(x, y): problem(x, y) for x in PLATFORMS for y in PYTHONS}
    for (platform, python), text in found.items():
        print(f"{platform}, Python {python}: {text or 'every package has a wheel'}")
    sys.exit(any(found.values()))
