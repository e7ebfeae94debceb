"""The pages that have been rendered from one state of a league."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import Lock

_MOST_CHARACTERS = 30_000_000


class PageCache:
    """Threads that want the same page share one rendering. When it is full, it starts again."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._pages: dict[Hashable, Future[str]] = {}
        self._size = 0

    def get(self, key: Hashable, render: Callable[[], str]) -> str:
        own: Future[str] = Future()
        with self._lock:
            if self._size > _MOST_CHARACTERS:
                self._pages, self._size = {}, 0
            future = self._pages.setdefault(key, own)
        if future is not own:
            return future.result()
        try:
            page = render()
        except BaseException as error:
            with self._lock:
                self._pages.pop(key, None)
            own.set_exception(error)
            raise
        own.set_result(page)
        with self._lock:
            self._size += len(page)
        return page
