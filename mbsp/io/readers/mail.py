"""E-mail: one message, or a mailbox of many."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage

from mbsp.io import files
from mbsp.io.readers import Document, Input, grouped
from mbsp.io.readers.markup import text_of_html

_NEXT_MESSAGE = re.compile(rb"^From \S.*\n(?=[\w-]+:)", re.M)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.M)
_HEADERS = ("subject", "from", "to", "date", "message-id")


def read_mail(source: Input) -> Iterator[list[Document]]:
    """The body of each message, without attachments. Its headers are in the document's record."""
    data = source.data().removeprefix(b"\xef\xbb\xbf")
    with source.read_as("e-mail"):
        if _NEXT_MESSAGE.match(data):
            messages = enumerate(_NEXT_MESSAGE.split(data)[1:], 1)
            yield from grouped(_document(source, message, number) for number, message in messages)
        else:
            yield [_document(source, data, None)]


def _document(source: Input, data: bytes, number: int | None) -> Document:
    message = email.message_from_bytes(data, policy=email.policy.default)
    record = {name: str(message.get(name, "")) for name in _HEADERS} | {"text": _body(source, message)}
    text = record.get((source.reading.text_key or "").lower(), record["text"])
    id = record.get((source.reading.id_key or "").lower()) or (number and (record["message-id"] or number))
    return source.document(text, id, number or 1, record)


def _body(source: Input, message: EmailMessage) -> str:
    part = message.get_body(("plain", "html"))
    if part is None:
        return ""
    if part.get_content_charset("us-ascii") == "us-ascii":  # which is what careless senders call anything
        payload = part.get_payload(decode=True)
        assert isinstance(payload, bytes)
        text = "".join(files.decoded([payload], source.name, source.encoding))
    else:
        text = part.get_content()
    return text_of_html(text) if part.get_content_subtype() == "html" else _QUOTE_MARKS.sub("", text)
