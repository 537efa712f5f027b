"""Java's heap, compiler and collector, set for learning on every core. No result depends on them.

Java's defaults assume spare cores. Each of the two groups saves a tenth or more of a study's
processor time: see docs/benchmarks.md.
"""

import os
import re
import sys

from weka_bridge.errors import UsageError

# Weka's loops gain little from these passes, which take two thirds of the compiler's time.
_THRIFTY_COMPILER = (
    "MaxInlineLevel=4",
    "FreqInlineSize=50",
    "InlineSmallCode=500",
    "LoopOptsCount=5",
    "LoopUnrollLimit=0",
    "-UseSuperWord",
    "-PartialPeelLoop",
    "-LoopUnswitching",
    # Only methods ten times as hot as usual are optimised.
    "Tier4InvocationThreshold=50000",
    "Tier4MinInvocationThreshold=6000",
    "Tier4CompileThreshold=150000",
    "Tier4BackEdgeThreshold=400000",
)
_COLLECTOR = (
    "+UseParallelGC",
    # New objects get a fixed space: touching fresh memory costs more than collecting.
    "InitialRAMPercentage=3",
    "-UseAdaptiveSizePolicy",
    # What survives one collection is a model, so it is copied once and no more.
    "MaxTenuringThreshold=0",
    "SurvivorRatio=50",  # above 64, Java refuses our smallest heap
)


def flags(max_heap: str | None, sharers: int) -> list[str]:
    """For one of `sharers` JVMs that run at once."""
    heap = heap_flag(max_heap) if max_heap else f"-XX:MaxRAMPercentage={_heap_percent(sharers):.2f}"
    # Java refuses two collectors, so a user's own choice of flags goes before ours.
    users = "".join(os.environ.get(x, "") for x in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"))
    chosen = () if "-XX:" in users else (*_THRIFTY_COMPILER, *_COLLECTOR)
    return [
        heap,
        "-XX:CompressedClassSpaceSize=128m",  # the usual 1g counts against `ulimit -v`
        "-XX:+IgnoreUnrecognizedVMOptions",  # --java-home may name a Java that lacks some
        # Or Java makes a class of each transfer's handle: a quarter of the time of small fits.
        "-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1",
        *(f"-XX:{flag}" for flag in chosen),
    ]


def _heap_percent(sharers: int) -> float:
    """Of the machine's memory: half, shared among workers; and within a third of `ulimit -v`."""
    percent = 50 / sharers
    if sys.platform == "linux":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
            return min(percent, 100 * cap / 3 / memory)
    return percent


def heap_flag(size: str) -> str:
    match = re.fullmatch(r"(\d+)([mg])b?", size.lower())
    if not match or int(match[1]) < (32 if match[2] == "m" else 1):
        raise UsageError(f"{size!r} is no heap size. Give 32m or more, as in --max-heap 8g.")
    if int(match[1]) >= (2**22 if match[2] == "m" else 2**12):  # Java would end the process
        raise UsageError(f"A heap of {size} is more than Java can reserve. Give less than 4096g.")
    return f"-Xmx{match[1]}{match[2]}"
