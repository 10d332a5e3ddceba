"""Input files, written by the libraries that people use or as the XML that Office writes."""

import io
import warnings
import zipfile

from spanwise.formats.inputs import InputReader

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def saved(save):
    save(data := io.BytesIO())
    return data.getvalue()


def zipped(members):
    def save(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in members.items():
                packed.writestr(name, content)

    return saved(save)


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def relations(**targets):
    """Each id with its kind and its part."""
    listed = (
        f'<Relationship Id="{name}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for name, (kind, target) in targets.items()
    )
    return f"<Relationships>{''.join(listed)}</Relationships>"


def read_with_messages(folder, name, content, **options):
    """The documents and errors, and all that the reader said beside them."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = list(InputReader(**options).read([str(folder / name)]))
    return found, [str(own.message) for own in caught]


def text_of(folder, name, content):
    """Of a file that is one document, and about which there is nothing to say."""
    [document], messages = read_with_messages(folder, name, content)
    assert not isinstance(document, Exception), document
    assert not messages
    return document.text
