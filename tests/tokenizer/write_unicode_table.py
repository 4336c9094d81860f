"""Print cext/text/token_unicode.pxd for the Unicode version of the installed `unicodedata2`."""

import textwrap
from itertools import groupby

LETTERS = {
    "Lu": "U", "Lt": "U", "Ll": "L", "Lo": "X", "Lm": "X", "Nl": "X", "Nd": "D", "No": "D",
    "Mn": "M", "Mc": "M", "Me": "M", "Zs": "S", "Cc": "S", "Cf": "I", "Ps": "O", "Pi": "O",
    "Pe": "C", "Pf": "C", "So": "E", "Cn": "E",  # Most new characters are emoji.
}  # fmt: skip
TEMPLATE = '''"""The classes of Unicode {version}, fixed here so that a text splits alike under every Python.

Written by tests/tokenizer/write_unicode_table.py. Each letter is a class, followed by the number of
code points in a row that have it, if that is more than one.
"""


cdef inline const char* unicode_classes() noexcept nogil:
    return (
{lines}
    )'''

if __name__ == "__main__":
    import unicodedata2

    classes = (LETTERS.get(unicodedata2.category(chr(code)), "P") for code in range(0x110000))
    runs = [(letter, len(list(run))) for letter, run in groupby(classes)]
    table = "".join(f"{letter}{length}" if length > 1 else letter for letter, length in runs)
    lines = "\n".join(f'        b"{line}"' for line in textwrap.wrap(table, 96))
    print(TEMPLATE.format(version=unicodedata2.unidata_version, lines=lines))
