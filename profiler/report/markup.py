"""Fills the HTML templates. All text is escaped."""

from base64 import b64encode
from functools import cache

import jinja2

from profiler.base.escapes import printable


def render(template: str, **values: object) -> str:
    """Fill a template that lies beside this file."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("profiler.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        # A macro gives markup, which is a subclass of str and must be left as it is.
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.tests["a"] = lambda block, kind: type(block).__name__ == kind
    return environment
