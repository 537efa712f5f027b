"""Starting Java, once per process."""

import locale
import logging
import os
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from weka_bridge.errors import UsageError
from weka_bridge.jvm import tuning
from weka_bridge.jvm.installation import (
    NEEDED_FLAGS,
    chosen,
    class_path,
    java_folder,
    jvm_library,
    loadable,
    settings,
    version_in,
    weka_home,
)

_sharers = 1  # how many JVMs share the default half of the memory

_WEKA_FLAGS = (
    "-Dweka.packageManager.offline=true",
    "-Djava.awt.headless=true",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Dstdout.encoding=UTF-8",
    *NEEDED_FLAGS,
)

# Java takes the process for its own unless it is told otherwise.
_AS_A_GUEST = (
    # Without a launcher's name, Java puts guard pages 1 MB down the main thread's stack, where
    # any deep call of the user's, such as OpenBLAS's, then crashes. With one it asks the system
    # where each stack really ends.
    "-Dsun.java.launcher=weka-bridge",
    "-Xrs",  # signals stay Python's: JPype's own handler crashes on SIGTERM
    "-XX:-MaxFDLimit",  # it would raise the limit on open files
    "-XX:-UsePerfData",  # it would leave a folder among the temporary files
    "-Xlog:disable",  # these two keep its own messages out of standard output
    "-XX:+DisplayVMOutputToStderr",
    "--enable-native-access=ALL-UNNAMED",
)

# JPype wraps each Java class and method on first use, and crashes if two threads do so at once.
lock = threading.RLock()
_started_in: int | None = None  # a process id
_thread = threading.local()


def configure_weka(
    jar: str | os.PathLike[str] | None = None,
    java_home: str | os.PathLike[str] | None = None,
    max_heap: str | None = None,
) -> None:
    """Choose another weka.jar, Java, or heap size such as "8g", before Weka is first used."""
    given = {
        "jar": jar and str(Path(jar).resolve()),
        "java_home": java_home and str(Path(java_home).resolve()),
        "max_heap": max_heap,
    }
    changed = {key: str(value) for key, value in given.items() if value}
    changed = {key: value for key, value in changed.items() if settings().get(key) != value}
    if changed and _is_running():
        raise UsageError("Java is already running, and starts only once. Use a new process.")
    if jar:
        version_in(Path(jar))
    if java_home:
        jvm_library(Path(java_home))
    if max_heap:
        tuning.heap_flag(max_heap)
    chosen().update(changed)


def adopt(settings: dict[str, str], one_of: int = 1) -> None:
    """In a worker process, before Java starts: take the parent's settings and a share of memory."""
    global _sharers
    chosen().update(settings)
    _sharers = one_of


def weka_version() -> str:
    """The version that runs, or would run; this starts no JVM."""
    if _is_running():
        version = java_class("weka.core.Version")
        with lock:
            return str(version.VERSION)
    return version_in(class_path()[0])


def java_command(jar: Path | None = None) -> list[str]:
    """The start of a command that runs a class of Weka's in a process of its own."""
    jars = [jar, *class_path()[1:]] if jar else class_path()
    java = java_folder() / "bin" / "java"
    home = f"-DWEKA_HOME={_usable_weka_home()}"
    return [str(java), home, *_WEKA_FLAGS, "-cp", os.pathsep.join(map(str, jars))]


def java_class(name: str) -> Any:
    """A Java class by its full name. Starts the JVM if need be."""
    start()
    return _cached_class(name)


def start() -> None:
    """Start the JVM unless it runs, and make the calling thread fit to use it."""
    if getattr(_thread, "ready_in", None) == os.getpid():
        return
    if _started_in not in (None, os.getpid()):
        raise RuntimeError(
            "Weka cannot run in a process forked from one that uses Java. Use threads, or "
            "multiprocessing.get_context('spawn')."
        )
    with lock:
        if _started_in is None:
            _start_jvm()
        thread = _cached_class("java.lang.Thread").currentThread()
        if thread.getContextClassLoader() is None:  # Weka 3.9.4 needs one on Python's threads
            loader = _cached_class("java.lang.ClassLoader").getSystemClassLoader()
            thread.setContextClassLoader(loader)
    _thread.ready_in = os.getpid()


def release_thread() -> None:
    """Call before a thread ends, or Java keeps its share of it for good."""
    if getattr(_thread, "ready_in", None) == os.getpid():
        _thread.ready_in = None
        _cached_class("java.lang.Thread").detach()


def _start_jvm() -> None:
    global _started_in
    import jpype

    if not jpype.isJVMStarted():
        if "jar" in settings():  # from the environment, and so not checked yet
            version_in(class_path()[0])
        users_locale = locale.setlocale(locale.LC_ALL)
        jpype.startJVM(
            *_WEKA_FLAGS,
            *_AS_A_GUEST,
            *tuning.flags(settings().get("max_heap"), _sharers),
            jvmpath=str(jvm_library(loadable(java_folder()))),
            classpath=[str(jar) for jar in class_path()],
            convertStrings=True,  # as the wrapper's classes expect
            interrupt=False,
        )
        locale.setlocale(locale.LC_ALL, users_locale)
        # Not as a flag: on Windows, Java would misread any letter in it beyond ASCII.
        _cached_class("java.lang.System").setProperty("WEKA_HOME", _usable_weka_home())
        # Its next call attaches this thread again as a daemon, which exit does not wait for.
        _cached_class("java.lang.Thread").detach()
        _tell_wrapper()
    _started_in = os.getpid()


def _tell_wrapper() -> None:
    """Keep the user's own later `weka.core.jvm.start()` from failing on our JVM."""
    root = logging.getLogger()
    placeholder = logging.NullHandler()  # or the import gives the root logger a handler
    root.addHandler(placeholder)
    from weka.core import jvm

    root.removeHandler(placeholder)
    jvm.started = True


def _usable_weka_home() -> str:
    with suppress(OSError):  # Weka runs without a home, and makes only its last folder itself
        weka_home().parent.mkdir(parents=True, exist_ok=True)
    return str(weka_home())


def _is_running() -> bool:
    with lock:
        return "jpype" in sys.modules and sys.modules["jpype"].isJVMStarted()


@cache
def _cached_class(name: str) -> Any:
    import jpype

    with lock:
        return jpype.JClass(name)
