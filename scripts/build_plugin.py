"""Compile java/ into the jar that the wheel carries; with --check, only compare the two.

    python scripts/build_plugin.py [--check] [--javac PATH]

Needs the javac of JDK 17: another version writes other bytes for the same source. The classes
run on Java 8 and later.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from weka_bridge.files.output import atomic
from weka_bridge.jvm.installation import class_path

ROOT = Path(__file__).resolve().parent.parent
JAR = ROOT / "weka_bridge" / "plugin" / "weka-bridge.jar"
SOURCES = sorted((ROOT / "java").rglob("*.java"))


def compile_jar(javac):
    """No dates, no compression and a fixed order: the same source gives the same bytes."""
    version = subprocess.run([javac, "-version"], capture_output=True, text=True).stdout
    if not version.startswith("javac 17"):
        sys.exit(f"This is {version.strip()}. Name JDK 17's with --javac.")
    stream = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(stream, "w") as jar:
        flags = ["--release", "8", "-encoding", "UTF-8", "-Xlint:all,-path", "-Werror"]
        subprocess.run([javac, *flags, "-cp", class_path()[0], "-d", folder, *SOURCES], check=True)
        members = {p.relative_to(folder).as_posix(): p for p in Path(folder).rglob("*.class")}
        jar.writestr(entry("META-INF/MANIFEST.MF"), "Manifest-Version: 1.0\n")
        for name in sorted(members):
            jar.writestr(entry(name), members[name].read_bytes())
    return stream.getvalue()


def entry(name):
    info = zipfile.ZipInfo(name)
    info.create_system = 3  # Unix, wherever it is built
    return info


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the jar is out of date")
    parser.add_argument("--javac", default="javac")
    args = parser.parse_args()
    content = compile_jar(args.javac)
    if not args.check:
        with atomic(JAR) as draft:
            draft.write_bytes(content)
    elif content != JAR.read_bytes():
        sys.exit(f"{JAR.name} does not match java/. Run scripts/build_plugin.py and commit it.")
    print(f"{JAR.name} matches java/ ({len(content):,} bytes).")


if __name__ == "__main__":
    main()
