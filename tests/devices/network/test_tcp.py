import math
from random import Random

import pytest
from pytest import approx

from devices.network.route import MSS, LinkRoute, Passage
from devices.network.tcp import deliver
from devices.network.window import Window
from devices.specs.link import Link

NEW = Window()


class Watched(Passage):
    """Notes each flight's size and losses, and can lose chosen places of the first."""

    def __init__(self, link, lose):
        random = Random(1)
        super().__init__(LinkRoute(link, up=True), 0, 0, lambda: random)
        self.flights, self.losses, self._lose = [], 0, lose

    def send(self, first_s, last_s, packets, size, tail):
        landing = super().send(first_s, last_s, packets, size, tail)
        if self._lose and not self.flights:
            landing.lost = self._lose
        self.flights.append(packets)
        self.losses += len(landing.lost)
        return landing


def sent(segments, window=NEW, lose=(), **link):
    """By default over 100 ms, so fast that only round trips count."""
    link = Link.model_validate({"rtt": "100 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"} | link)
    passage = Watched(link, list(lose))
    return deliver(passage, window, round(segments * MSS)), passage


@pytest.mark.parametrize(
    ("segments", "flights"), [(0.01, [1]), (10, [10]), (10.01, [10, 1]), (71, [10, 20, 40, 1])]
)
def test_slow_start_doubles_from_ten(segments, flights):
    delivery, passage = sent(segments)
    assert passage.flights == flights
    assert delivery.arrival_s == approx(0.1 * len(flights) - 0.05, 1e-3)


def test_each_packet_has_its_headers():
    assert sent(2.5, up="8 Mbit/s")[0].arrival_s == approx(0.05 + (3620 + 3 * 52) * 1e-6)


def test_a_kept_window_saves_round_trips_and_halves_with_each_idle_timeout():
    window = sent(70)[0].window
    assert (window.size, sent(70, window)[1].flights) == (80, [70])
    assert [window.after_idle(idle_s).size for idle_s in (0.29, 0.31, 0.61, 1e6)] == [
        80,
        40,
        20,
        10,
    ]


def test_a_window_that_is_not_used_does_not_grow():
    assert sent(3, sent(3)[0].window)[0].window.size == 10


def test_a_long_transfer_runs_at_the_rate_of_the_link():
    assert sent(100_000, up="12 Mbit/s", rtt="20 ms")[0].arrival_s == approx(100, 0.002)


def test_a_burst_overflows_a_shallow_queue_and_is_sent_again():
    delivery, passage = sent(10, up="12 Mbit/s", queue=6)
    assert (passage.losses, sum(passage.flights)) == (4, 14)
    assert delivery.arrival_s > 0.25
    assert sent(10, up="12 Mbit/s", queue=10)[1].losses == 0


@pytest.mark.parametrize(
    ("lose", "arrival_s"),
    [([2], 0.15), ([8], 0.175), ([9], 0.45)],
    ids=["three later packets", "a quarter trip more", "a probe"],
)
def test_how_a_loss_is_noticed(lose, arrival_s):
    delivery, passage = sent(10, lose=lose)
    assert (passage.flights, delivery.arrival_s) == ([10, 1], approx(arrival_s, 1e-3))


def test_a_loss_cuts_a_window_that_slow_start_could_not_take_past_its_threshold():
    assert sent(100, Window(40, 44, rtt_s=0.1), lose=[20])[1].flights[:2] == [40, int(0.7 * 44)]


@pytest.mark.parametrize("loss", ["1 %", "10 %", "30 %"])
def test_every_lost_packet_is_sent_again_just_once(loss):
    delivery, passage = sent(500, loss=loss)
    assert passage.losses > 0 and delivery.arrival_s < math.inf
    assert sum(passage.flights) == 500 + passage.losses


def test_a_sender_gives_up_after_a_quarter_of_an_hour():
    delivery, _ = sent(100, loss="100 %")
    assert (delivery.arrival_s, delivery.last_sent_s) == (math.inf, approx(1000, 0.1))
