"""Non-standalone 5G, which wakes as LTE and has LTE's rates until it has switched to 5G."""

from typing_extensions import override

from devices.network.overhead import Framing
from devices.network.pipes import Pipe
from devices.network.route import NEVER, Calm
from devices.network.transfers import Network
from devices.network.variation import Course, Courses
from devices.radio import Radio
from devices.specs.link import Link


class SwitchingNetwork(Network):
    """One phone's network, which is slower until its radio has switched."""

    def __init__(self, link: Link, framing: Framing, courses: Courses, radio: Radio) -> None:
        assert link.radio
        assert link.radio.switch
        switch = link.radio.switch
        super().__init__(link, framing, courses)
        self.steady = False
        self._radio = radio
        for route in self.routes:
            forward, backward = (switch.up, switch.down) if route.up else (switch.down, switch.up)
            route.forward = _SlowerPipe(route.forward, forward, radio)
            route.backward = _SlowerPipe(route.backward, backward, radio)
            if link.rtt_by_distance:  # a user's own round trip holds throughout
                route.rtt_course = _LongerRtt(courses.rtt, switch.rtt, radio)

    @override
    def calm_at(self, time_s: float) -> Calm:
        return super().calm_at(time_s) if time_s >= self._radio.switched_s else NEVER


class _SlowerPipe:
    def __init__(self, pipe: Pipe, multiple: float, radio: Radio) -> None:
        self._pipe = pipe
        self._multiple = multiple
        self._radio = radio

    def finish_s(self, start_s: float, size: float) -> float:
        switched_s = self._radio.switched_s
        if start_s >= switched_s:
            return self._pipe.finish_s(start_s, size)
        end_s = self._pipe.finish_s(start_s, size / self._multiple)
        if end_s <= switched_s:
            return end_s
        return self._pipe.finish_s(switched_s, size * (end_s - switched_s) / (end_s - start_s))


class _LongerRtt:
    def __init__(self, course: Course | None, multiple: float, radio: Radio) -> None:
        self._course = course
        self._multiple = multiple
        self._radio = radio

    def at(self, time_s: float) -> float:
        usual = self._course.at(time_s) if self._course else 1.0
        return usual if time_s >= self._radio.switched_s else usual * self._multiple
