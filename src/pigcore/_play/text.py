"""Reading files as people really save them."""

import codecs


def wide_encoding(data: bytes) -> str | None:
    """Return the UTF-16 or UTF-32 codec for text that starts in ASCII, if it is in one."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[:1] == b"\0":
        return "utf-32-be" if data[1:2] == b"\0" else "utf-16-be"
    if data[1:2] == b"\0":
        return "utf-32-le" if data[2:4] == b"\0\0" else "utf-16-le"
    return None
