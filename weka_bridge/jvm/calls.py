"""Calling Java safely from several threads, with its errors in one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jpype

from pycore.errors import Refusal
from weka_bridge.jvm.runtime import java_class, lock, start


class WekaError(Refusal):
    """Weka refused, or failed at, what it was asked."""


@contextmanager
def using_java() -> Iterator[None]:
    """Surround all use of Java: threads take turns, and what Java throws becomes one line."""
    start()
    lock.acquire()
    try:
        yield
    except jpype.JException as error:
        if isinstance(error, java_class("java.lang.OutOfMemoryError")):
            raise MemoryError(
                "Java ran out of memory. Raise its heap with --max-heap, as in --max-heap 8g "
                "(in Python, weka_bridge.configure_weka(max_heap='8g'))."
            ) from None
        message = " ".join(str(error.getMessage() or error.getClass().getName()).split())
        raise WekaError(message[:400].replace("unary class", "only one class")) from None
    finally:
        lock.release()


def long_call(owner: Any, method: str, instances: Any) -> Any:
    """`owner.method(instances)` inside `using_java`, letting other threads use Java meanwhile."""
    found = owner.getClass().getMethod(method, java_class("weka.core.Instances"))
    handle = java_class("java.lang.invoke.MethodHandles").publicLookup().unreflect(found)
    task = _task_class()(
        as_interface("java.util.concurrent.Callable", handle.bindTo(owner).bindTo(instances))
    )
    lock.release()
    try:
        task.run()  # it neither returns nor throws anything that JPype would have to wrap
    finally:
        lock.acquire()
    try:
        return task.get()
    except java_class("java.util.concurrent.ExecutionException") as error:
        raise error.getCause() from None


@cache
def _task_class() -> Any:
    task_class = java_class("java.util.concurrent.FutureTask")
    task_class(java_class("java.lang.Thread")(), None).run()  # the first call needs the lock
    return task_class


def as_interface(interface: str, handle: Any) -> Any:
    proxies = java_class("java.lang.invoke.MethodHandleProxies")
    return proxies.asInterfaceInstance(java_class(interface), handle)
