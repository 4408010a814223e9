"""The server that a user names."""

from urllib.parse import urlsplit

from profiler.base.errors import InputError
from protocol.live.access import Access, is_exposed, transport_of


def access_to(
    url: str,
    token: str | None,
    ca_file: str | None,
    *,
    unmasked: bool = True,
    insecure: bool = False,
) -> Access:
    """How to reach the server, or an `InputError` that names the option at fault.

    `unmasked` says whether the requests will show their inputs. Unless it is `insecure`, neither
    those nor a token may leave the machine unencrypted.
    """
    try:
        transport_of(url)
    except ValueError as error:
        raise InputError(f"--server {url}: {error}") from None
    access = Access(url, token, ca_file)
    if is_exposed(url) and not insecure:
        _check_nothing_secret(access, unmasked)
    try:
        access.tls()
    except OSError as error:
        raise InputError(
            f"--ca {ca_file}: not a readable file of PEM certificates: {error.strerror}"
        ) from None
    return access


def _check_nothing_secret(access: Access, unmasked: bool) -> None:
    address = urlsplit(access.url)
    secrets = []
    if address.scheme != "tcp":  # bare TCP has no headers to carry them
        if access.token:
            secrets.append("the token")
        if "@" in address.netloc:
            secrets.append("the address's password")
    if unmasked:
        secrets.append("unmasked inputs")
    if secrets:
        raise InputError(
            f"--server: {' and '.join(secrets)} would go to {address.hostname} unencrypted. "
            "Use a wss:// or https:// address, or add --insecure if you trust the network."
        )
