import inspect

from devices.processor import Processor
from protocol.host import Work


def test_work_and_its_price_list_their_counts_in_the_same_order():
    """The packages cannot import each other, so nothing else holds the two together."""
    assert tuple(inspect.signature(Processor.price).parameters)[1:] == Work._fields
