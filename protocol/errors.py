"""Everything that the protocol raises. Each class says whose fault it is."""


class ProtocolError(Exception):
    """This is the base class of all the errors that the protocol raises."""


class Timeout(ProtocolError):
    """No reply came in time, because of the network or the server. A retry may work."""


class LinkDown(ProtocolError):
    """The server cannot be reached, or the connection broke. A retry may work."""


class BadMessage(ProtocolError):
    """The other side sent something that the protocol does not allow.

    Args:
        text: What was wrong with the message.
        code: The name under which the fault is reported on the wire. It is kept as `code`.
    """

    def __init__(self, text: str, code: str = "bad_message") -> None:
        super().__init__(text)
        self.code = code


class Refused(ProtocolError):
    """The server turned the request down. Sending it again will not help."""


class ModelError(ProtocolError):
    """A model, its settings or its file cannot be used."""


class UnknownOperator(ModelError):
    """A model has an operator whose cost is neither known nor stated."""


class OutOfPads(ProtocolError):
    """No one-time pad is left. Nothing is sent unmasked in its place."""


class StreamBroken(Timeout):
    """A reply stopped coming after its first part."""
