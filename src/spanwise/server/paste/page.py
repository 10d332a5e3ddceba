"""The page itself. It shows the viewer in a frame that can reach nothing."""

from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from spanwise.formats.schemas import bundled_schemas, load_schema
from spanwise.view.viewer import content_security_policy


@cache
def paste_page(*, needs_token: bool, max_request_mb: int) -> tuple[str, str]:
    """The page, and its security policy, which the frame obeys too."""
    style, script = _asset("page.css"), f'"use strict";\n{{\n{_asset("api.js", "page.js")}}}\n'
    schemas = "".join(
        f'<option value="schema:{escape(name)}">The schema for {escape(name)}</option>'
        for name in bundled_schemas()
        if load_schema(name).relations
    )
    filled = Template(_asset("page.html")).substitute(
        style=style,
        script=script,
        schemas=schemas,
        sample=escape(_asset("sample.txt")),
        token="" if needs_token else "hidden",
        megabytes=max_request_mb,
    )
    policy = content_security_policy(scripts=[script], styles=[style])
    return filled, f"{policy}; connect-src 'self'"


def _asset(*names: str) -> str:
    return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)
