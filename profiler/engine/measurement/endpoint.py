"""What `measure` does with a language model: it times an endpoint that the user names."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from profiler.base.errors import InputError
from profiler.engine.measurement.address import access_to
from profiler.models.kinds import models_of
from profiler.scenario.schema import Scenario
from protocol.live.access import Access, transport_of

_ROUTE = "/chat/completions"
_EXAMPLE = "as in --server http://localhost:8080/v1"


def asks_endpoint(each: list[Scenario]) -> bool:
    """Whether the cases are of language models. They cannot be measured together with others."""
    kinds = {case.model.kind == "llm" for case in each}
    if len(kinds) > 1:
        raise InputError(
            "sweep: a language model needs another server than other kinds; measure it by itself"
        )
    return True in kinds


def endpoint_at(
    server: str | None, token: str | None, ca_file: str | None, *, insecure: bool = False
) -> Access:
    """The way to the route for chat. No error repeats the address, which may hold a secret."""
    if not server:
        raise InputError(
            "--server: a language model is measured at an OpenAI-compatible endpoint; "
            f"give its address, {_EXAMPLE}"
        )
    try:
        is_http = transport_of(server) == "http"
    except ValueError:
        is_http = False
    if not is_http:
        raise InputError(f"--server: give the endpoint's http or https address, {_EXAMPLE}")
    address = urlsplit(server)
    if "@" in address.netloc or address.query or address.fragment:
        raise InputError(
            "--server: the address is shown in the results, so it may have no user, password or "
            "query; put a key in SPLITWATT_TOKEN"
        )
    base = address.path.rstrip("/")
    if not base.endswith(_ROUTE):
        base += _ROUTE if _has_version(base) else f"/v1{_ROUTE}"
    url = address._replace(path=base).geturl()
    # The prompts are random words, so only the key is a secret.
    return access_to(url, token, ca_file, unmasked=False, insecure=insecure)


def _has_version(path: str) -> bool:
    return any(part[:1] == "v" and part[1:2].isdigit() for part in path.split("/"))


def at_endpoint(case: Scenario, access: Access) -> Scenario:
    """As much of a case as can be run: `server`, over the endpoint's own transport."""
    if models_of(case).strategies == ("device",):
        raise InputError(
            "strategies: Splitwatt cannot run a language model on the phone; add `server`, or "
            "time the phone with llama-bench and use `profiler calibrate --from LOG --out FILE`"
        )
    is_secure = urlsplit(access.url).scheme == "https"
    changes = {"kind": "http", "tls": is_secure, "fallback": "none"}
    transport = case.transport.model_copy(update=changes)
    return case.model_copy(update={"strategies": ("server",), "transport": transport})


def left_out(each: list[Scenario]) -> Iterator[str]:
    """A note on what `at_endpoint` takes from these cases, if it takes anything."""
    names = [
        f"`{name}`" for case in each for name in models_of(case).strategies if name != "server"
    ]
    if any(case.transport.fallback == "device" for case in each):
        names.append("transport.fallback")
    if names:
        yield (
            "Only `server` was measured, as Splitwatt cannot run a language model on the phone. "
            f"That leaves out {', '.join(dict.fromkeys(names))}, which `profiler run` simulates."
        )
