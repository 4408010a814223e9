"""A pool of workers behind one first-come, first-served queue."""

from collections import deque
from heapq import heapreplace

from devices.processor import Processor


class Server:
    """Admit requests in order of arrival, and release each before admitting the next."""

    def __init__(self, processor: Processor) -> None:
        self.processor = processor
        self.busy_s = 0.0
        self.served = 0
        self.refused = 0
        self.last_end_s = 0.0
        self._free_s = [0.0] * processor.machine.workers
        self._places = processor.machine.queue
        self._waiting: deque[float] = deque()

    def admit(self, arrival_s: float) -> float | None:
        """When a worker takes up the request, or None if the queue is full."""
        start_s = self._free_s[0]
        if start_s <= arrival_s:
            return arrival_s
        if self._places is not None:
            while self._waiting and self._waiting[0] <= arrival_s:
                self._waiting.popleft()
            if len(self._waiting) >= self._places:
                self.refused += 1
                return None
            self._waiting.append(start_s)
        return start_s

    def release(self, start_s: float, end_s: float) -> None:
        """Record that the next free worker serves a request from `start_s` until `end_s`."""
        heapreplace(self._free_s, end_s)
        self.busy_s += end_s - start_s
        self.served += 1
        self.last_end_s = end_s
