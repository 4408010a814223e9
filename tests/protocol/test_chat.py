"""Reading a stream of chat completions."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from protocol.live.chat import Completion
from tests.profiler.endpoint.mock import ending, text


def read(*parts):
    reply = Completion(10)
    for part in (*filter(None, parts), b""):
        reply.feed(part)
    return reply


@given(st.lists(st.integers(0, 400)), st.sampled_from([b"\n", b"\r\n"]))
def test_it_does_not_matter_where_the_bytes_are_cut(cuts, newline):
    accented = 'data:{"choices":[{"delta":{"content":"é"}}]}\n\n'.encode()
    events = [b": hello\nevent: chunk\n", text(""), accented, text("bcd")]
    stream = b"".join([*events, ending(completion_tokens=4)]).replace(b"\n", newline)
    ends = [0, *sorted(cuts), len(stream)]
    reply = read(*(stream[start:end] for start, end in pairwise(ends)))
    assert (reply.chunks, reply.tokens, reply.later_tokens, reply.is_whole) == (2, 4, 3, True)


def test_reasoning_counts_only_if_it_is_streamed():
    end = ending(completion_tokens=3, completion_tokens_details={"reasoning_tokens": 2})
    assert read(text("a"), end).tokens == 1
    assert read(text(None, reasoning_content="hm") * 2, text("a"), end).tokens == 3


def test_a_long_first_token_is_still_one():
    assert read(text("Certainly"), text("!"), ending(completion_tokens=2)).later_tokens == 1


def test_a_byte_order_mark_and_events_with_other_names_are_passed_over():
    ping = b'event: ping\ndata: {"type": "ping"}\n\n'
    reply = read(b"\xef\xbb", b"\xbf" + text("a"), ping, text("b"), ending())
    assert (reply.chunks, reply.is_whole) == (2, True)


def test_content_may_come_in_parts():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    end = ending(completion_tokens=2, completion_tokens_details={"reasoning_tokens": 1})
    reply = read(text([thinking]), text([{"type": "text", "text": "a"}]), end)
    assert (reply.chunks, reply.tokens, reply.hidden_tokens) == (2, 2, 0)
