"""The page to paste text into. It shows the viewer in a frame that can reach nothing."""

from functools import cache
from importlib.resources import files
from string import Template

from spanwise.view.viewer import content_security_policy


@cache
def paste_page(*, needs_token: bool) -> tuple[str, str]:
    """The page, and its security policy, which the frame obeys too."""
    page, style, script = (
        files("spanwise.server").joinpath(f"paste.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    policy = content_security_policy(scripts=[script], styles=[style])
    filled = Template(page).substitute(
        style=style, script=script, token="" if needs_token else "hidden"
    )
    return filled, f"{policy}; connect-src 'self'"
