"""The elements of an XML document of any size. Entities and DTDs are never loaded."""

import re
from collections.abc import Collection, Iterator
from typing import IO, Any

from lxml import etree

from app.errors import UnreadableFile

Element = Any

_FEED_BYTES = 128 << 10
_LARGEST_ELEMENT_MB = 16
_BLANK = b"\xef\xbb\xbf \t\r\n"


class Unclosed(UnreadableFile):
    """The document stops before its closing tags. `tail` is its last bytes."""

    def __init__(self, tail: bytes) -> None:
        super().__init__("the XML is incomplete: the file was cut short")
        self.tail = tail


def elements(
    stream: IO[bytes], root: str, tags: Collection[str], whole: Collection[str] = ()
) -> Iterator[tuple[str, Element]]:
    """Each element with one of these local names, as it ends, with that name.

    Only those named in `whole` are sure to still have their children.
    """
    # Leave `collect_ids` on: turning it off makes libxml2 load external DTDs.
    parser = etree.XMLPullParser(
        events=("start", "end"),
        tag=[f"{{*}}{tag}" for tag in (root, *tags)],
        resolve_entities="internal",  # so that an undefined one is an error
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    names: dict[str, str] = {}
    top, held, tail = None, 0, b""
    chunk = stream.read(_FEED_BYTES).lstrip(_BLANK)
    if b"<!ENTITY" in chunk:
        raise UnreadableFile("the XML declares entities, which are not supported")
    while chunk:
        chunk = chunk.rstrip(b"\0")  # what a logger leaves of the space that it reserved
        tail = (tail + chunk)[-256:]
        try:
            parser.feed(chunk)
        except etree.XMLSyntaxError as error:
            raise UnreadableFile(f"the XML is malformed: {error.msg}") from None
        for event, element in parser.read_events():
            if event == "end":
                tag = element.tag
                yield names.get(tag) or names.setdefault(tag, local_name(element)), element
            elif top is None:
                top = element.getroottree().getroot()
        held = 0 if top is not None and _prune(top, whole) else held + len(chunk)
        if held > _LARGEST_ELEMENT_MB << 20:
            raise UnreadableFile(
                f"an XML element is larger than the limit of {_LARGEST_ELEMENT_MB} MB"
            )
        chunk = stream.read(_FEED_BYTES)
    _close(parser, root, tail)


def _close(parser: Any, root: str, tail: bytes) -> None:
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        if not re.search(rb"</(\w+:)?%b\s*>" % root.encode(), tail):
            raise Unclosed(tail) from None
        # Many writers use an extension's prefix without declaring it, which does no harm.
        if any(fault.domain_name != "NAMESPACE" for fault in parser.feed_error_log):
            raise UnreadableFile(f"the XML is malformed: {error.msg}") from None


def local_name(element: Element) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def namespace(element: Element) -> str:
    """What stands before the local name in the element's tag."""
    return "".join(element.tag.rpartition("}")[:2])


def child(element: Element, tag: str) -> Element | None:
    """The first child with this tag. lxml's own `find` is slower, as it reads a path."""
    for one in element:
        if one.tag == tag:
            return one
    return None


def child_text(element: Element, tag: str) -> str | None:
    return None if (found := child(element, tag)) is None else found.text


def _prune(element: Element, whole: Collection[str]) -> bool:
    """Free the elements that have ended, and say whether there were any."""
    freed = False
    while len(element) and local_name(element) not in whole:
        freed |= len(element) > 1
        del element[:-1]
        element = element[0]
    return freed
