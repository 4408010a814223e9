import math
from random import Random

import pytest
from pytest import approx

from devices.network import tcp
from devices.network.cubic import Cubic
from devices.network.recovery import PacketSender
from devices.network.route import MSS, PACKET_BYTES, LinkRoute, Passage
from devices.network.transfers import MOST_PLAYED_BYTES, send_message
from devices.network.window import Window
from devices.specs.link import Link

NEW = Window()
USED = Window(rtt_s=0.1)


def passage(seed=1, **link):
    """By default over 100 ms, so fast that only round trips count."""
    link = Link.model_validate({"rtt": "100 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"} | link)
    random = Random(seed)
    return Passage(LinkRoute(link, up=True), 0, 0, lambda: random)


def played(segments, window=NEW, lose=(), **link):
    """The delivery and every packet sent. Each entry of `lose` loses that segment once."""
    sender = PacketSender(passage(**link), window, segments * MSS)
    take = sender.receiver.take
    lose = list(lose)
    packets = []

    def watch(packet):
        packets.append(packet)
        if packet.segment in lose:
            lose.remove(packet.segment)
        else:
            take(packet)

    sender.receiver.take = watch
    return sender.send(), packets


def rounds(packets):
    trips = [int(packet.sent_s / 0.1 + 0.01) for packet in packets]
    return [trips.count(trip) for trip in range(trips[-1] + 1)]


def test_slow_start_doubles_from_ten():
    delivery, packets = played(71)
    assert (rounds(packets), delivery.arrival_s) == ([10, 20, 40, 1], approx(0.35, 1e-3))


def test_a_new_receiver_acknowledges_as_a_capture_of_linux_shows():
    """Singly to 22 segments, in pairs to 32, and singly again as its window opens."""
    sender = PacketSender(passage(rtt="81.5 ms", up="11.24 Mbit/s"), NEW, 50 * MSS)
    heard = []
    hear = sender._hear
    sender._hear = lambda ack: (heard.append(ack.acked_to), hear(ack))
    sender.send()
    assert heard == [*range(1, 23), 24, 26, 28, 30, *range(32, 51)]


@pytest.mark.parametrize(
    ("lose", "arrival_s"),
    [
        ([2], 0.1 + 0.05),
        ([8], 0.1 + 0.025 + 0.05),
        ([9], 0.1 + 0.3 + 0.05),
        ([2, 2], 0.1 + 0.3 + 0.05),
    ],
    ids=["three later packets", "a quarter trip more", "a probe", "a timeout"],
)
def test_how_a_loss_is_noticed(lose, arrival_s):
    delivery, packets = played(10, lose=lose, window=NEW if lose == [9] else USED)
    assert [packet.segment for packet in packets[10:]] == lose
    assert 0 <= delivery.arrival_s - arrival_s < 0.06  # timers run late


def test_a_second_loss_after_recovery_cuts_the_window_again():
    steady = Window(40, 40, rtt_s=0.1)
    assert played(200, steady, lose=[5, 7])[0].window.threshold == 28
    assert played(200, steady, lose=[5, 100])[0].window.threshold == approx(20, abs=1)


def test_the_next_message_pays_for_a_tail_that_a_probe_repaired():
    window = played(1, USED, lose=[0])[0].window
    assert (window.size, played(1, window)[0].window.size) == (10, 7)


def test_the_window_climbs_back_to_its_peak_at_the_knee():
    cubic = Cubic(70, 70, 100, 0.0)
    knee_s = (30 / 0.4) ** (1 / 3)
    for trip in range(int(knee_s / 0.1)):
        for _ in range(cubic.size):
            cubic.grow(trip * 0.1, 1)
    assert cubic.size == 100


def test_a_burst_overflows_a_shallow_queue_and_is_sent_again():
    _, packets = played(10, up="12 Mbit/s", queue=6)
    assert sorted(packet.segment for packet in packets[10:]) == [6, 7, 8, 9]


def test_a_long_lossy_transfer_runs_near_the_rate_of_the_square_root_law():
    delivery, _ = played(5000, loss="2 %", rtt="20 ms")
    # Mathis et al. (1997), with an acknowledgement for every second segment.
    assert 5000 / delivery.arrival_s * 0.02 == approx(math.sqrt(0.75 / 0.02), 0.2)


@pytest.mark.parametrize("seed", range(40))
def test_any_run_of_messages_arrives_no_sooner_than_the_wire_allows_and_repeats(seed):
    random = Random(seed)
    link = {
        "rtt": random.choice(["0 ms", "3 ms", "300 ms"]),
        "up": "8 Mbit/s",
        "down": random.choice(["100 kbit/s", "50 Mbit/s"]),
        "queue": random.choice([1, 2, 10, 1000]),
        "loss": random.choice(["0 %", "3 %", "20 %"]),
    }
    if link["rtt"] != "0 ms" and seed % 2:
        link |= {"jitter": "2 ms", "outages": [{"at": "10 ms", "duration": "1 s"}]}
    window = NEW
    for number in range(4):
        size = random.choice([0, MSS, random.randrange(100_000)])
        first, second = (
            PacketSender(passage(seed + 40 * number, **link), window, size).send() for _ in range(2)
        )
        assert first == second
        assert size * 1e-6 < first.arrival_s < math.inf
        window = first.window.after_idle(random.choice([0, 5]))


def test_a_sender_gives_up_after_a_quarter_of_an_hour():
    delivery, _ = played(100, loss="100 %")
    assert (delivery.arrival_s, delivery.last_sent_s) == (math.inf, approx(1000, 0.15))


def test_a_message_that_loses_nothing_stays_in_flights():
    link = {"up": "12 Mbit/s", "queue": 10}
    _, delivery = send_message(lambda: passage(**link), NEW, 10 * MSS)
    assert delivery == tcp.deliver(passage(**link), NEW, 10 * MSS)


@pytest.mark.parametrize(
    ("link", "size", "is_played"),
    [
        ({"queue": 6}, 10 * MSS, True),
        ({"loss": "1 %"}, MSS, True),
        ({"loss": "1 %"}, MOST_PLAYED_BYTES + 1, False),
        ({"loss": "1 %", "mcs": 7}, MSS, False),
    ],
)
def test_which_messages_are_played(link, size, is_played):
    _, delivery = send_message(lambda: passage(up="12 Mbit/s", **link), NEW, size)
    assert (delivery.window.detail is not None) == is_played


def test_the_flights_that_overflowed_are_not_charged_as_well():
    used, _ = send_message(lambda: passage(up="12 Mbit/s", queue=6), NEW, 10 * MSS)
    assert (used.sent_bytes, used.wire_s) == (14 * PACKET_BYTES, approx(0.010))
