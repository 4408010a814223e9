"""What would ship in an app: models, strategies, messages, model files, and the real client and server."""

from protocol.errors import BadMessage, LinkDown, ProtocolError, Refused, Timeout
from protocol.host import Host, Message, Work
from protocol.strategy import Call, Plugin, Transport, Vector

__all__ = [
    "BadMessage",
    "Call",
    "Host",
    "LinkDown",
    "Message",
    "Plugin",
    "ProtocolError",
    "Refused",
    "Timeout",
    "Transport",
    "Vector",
    "Work",
]
