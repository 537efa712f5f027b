"""Calling Java safely from several threads, with its errors in one line."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jpype

from pycore.errors import Refusal
from weka_bridge.jvm.runtime import java_class, lock, start

_WAIT_MILLISECONDS = 100
_STACK_BYTES = 2**24  # at least what Python's own threads have, for deep trees

_outputs: list[Any] = []  # what System.out was when each call that is under way began


class WekaError(Refusal):
    """Weka refused, or failed at, what it was asked."""


@contextmanager
def using_java() -> Iterator[None]:
    """Surround all use of Java: threads take turns, and what Java throws becomes one line."""
    start()
    try:
        with lock, _printing_to_stderr():
            yield
    except jpype.JException as error:
        with lock:
            raise _in_one_line(error) from None


def _in_one_line(error: Any) -> Exception:
    if isinstance(error, java_class("java.lang.OutOfMemoryError")):
        return MemoryError(
            "Java ran out of memory. Raise its heap with --max-heap, as in --max-heap 8g "
            "(in Python, weka_bridge.configure_weka(max_heap='8g'))."
        )
    message = " ".join(str(error.getMessage() or error.getClass().getName()).split())
    return WekaError(message[:400].replace("unary class", "only one class"))


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Some learners print as they go. Between our calls, System.out is the user's again."""
    system = java_class("java.lang.System")
    _outputs.append(system.out)
    if len(_outputs) == 1:
        system.setOut(system.err)
    try:
        yield
    finally:
        earlier = _outputs.pop()
        if not _outputs:
            system.setOut(earlier)


def long_call(owner: Any, method: str, instances: Any) -> Any:
    """`owner.method(instances)` inside `using_java`. Other threads, and Ctrl-C, act meanwhile."""
    found = owner.getClass().getMethod(method, java_class("weka.core.Instances"))
    handle = java_class("java.lang.invoke.MethodHandles").publicLookup().unreflect(found)
    task = _task_class()(
        as_interface("java.util.concurrent.Callable", handle.bindTo(owner).bindTo(instances))
    )
    if _hears_ctrl_c():
        _run_beside(task)
    else:
        with _unlocked():
            task.run()
    try:
        return task.get()
    except java_class("java.util.concurrent.ExecutionException") as error:
        raise error.getCause() from None


def _hears_ctrl_c() -> bool:
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and callable(signal.getsignal(signal.SIGINT))


def _run_beside(task: Any) -> None:
    """Python handles a signal only between calls to Java, so wait for the task in short calls."""
    thread = java_class("java.lang.Thread")(None, task, "weka-bridge", _STACK_BYTES)
    thread.setDaemon(True)
    try:
        thread.start()
        while thread.isAlive():
            with _unlocked():
                thread.join(_WAIT_MILLISECONDS)
    finally:
        task.cancel(True)  # most learners stop at this; the others finish unheard


@contextmanager
def _unlocked() -> Iterator[None]:
    """Only for calls that JPype has seen before, and that return and throw nothing to wrap."""
    lock.release()
    try:
        yield
    finally:
        lock.acquire()


@cache
def _task_class() -> Any:
    """The first calls of `run` and `join` need the lock, so they are made here."""
    task_class, idle = (
        java_class("java.util.concurrent.FutureTask"),
        java_class("java.lang.Thread")(),
    )
    task_class(idle, None).run()
    idle.join(_WAIT_MILLISECONDS)
    return task_class


def as_interface(interface: str, handle: Any) -> Any:
    proxies = java_class("java.lang.invoke.MethodHandleProxies")
    return proxies.asInterfaceInstance(java_class(interface), handle)
