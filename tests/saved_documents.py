"""One text, saved in every kind of file that mbsp reads."""

import csv
import gzip
import io
import json
import textwrap
from email.message import EmailMessage
from html import escape

HEADING = "Quarterly news"
PARAGRAPHS = [
    "Microsoft acquired GitHub in 2018, and the café near its office stayed open. Nobody at AT&T was "
    'surprised by the deal, which one analyst called "cheap"; prices rose.',
    "Mary bought a book.",
]
PARTS = [HEADING, *PARAGRAPHS]


def table(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue().encode()


def workbook(**sheets):
    import openpyxl

    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def parquet(**columns):
    import pyarrow
    import pyarrow.parquet

    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer)
    return buffer.getvalue()


def word_document():
    import docx

    document, buffer = docx.Document(), io.BytesIO()
    document.add_heading(HEADING)
    paragraph = document.add_paragraph()
    paragraph.add_run(PARAGRAPHS[0][:5]).bold = True
    paragraph.add_run(PARAGRAPHS[0][5:])
    document.add_table(1, 1).cell(0, 0).text = PARAGRAPHS[1]
    document.save(buffer)
    return buffer.getvalue()


def pdf(*pages):
    """Each page is a list of (font size, distance below the line before, text)."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    for lines in pages:
        shown = " ".join(f"/F {size} Tf 0 -{gap} Td ({text}) Tj" for size, gap, text in lines)
        stream = f"BT 50 780 Td {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F{font}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def mail(body, subtype="plain"):
    message = EmailMessage()
    message["From"], message["Subject"] = "al@example.org", "The latest"
    message.set_content(body, subtype=subtype, charset="iso-8859-1", cte="quoted-printable")
    message.add_attachment("Not this.", filename="notes.txt")
    return message.as_bytes()


def every_kind():
    """Each file's name and bytes."""
    text = "\n\n".join(PARTS)
    rows = [["id", "Text"], *enumerate(PARTS, 1)]
    records = [{"id": id, "text": part} for id, part in rows[1:]]
    html = (
        "<!doctype html><html><head><title>A page</title><style>p {}</style></head><body>"
        f"<h1>{HEADING}</h1><p><a href='x'>Micro</a>{escape(PARAGRAPHS[0][5:])}<script>a = '<p>b'</script>"
        f"<pre>x = 1</pre><!-- no --><div hidden><div>No</div>no</div><ul><li>{PARAGRAPHS[1]}</ul>"
    )
    markdown = (
        f"---\ntitle: A page\n---\n# {HEADING}\n**[Microsoft](http://example.org)**{PARAGRAPHS[0][9:]}[^1]\n"
        f"```\nx = 1\n```\n![a picture](a.png)\n\n- [x] {PARAGRAPHS[1]}\n"
    )
    lines = [(11, 14, line) for line in textwrap.wrap(PARAGRAPHS[0], 60)]
    return {
        "a.txt": text.encode(),
        "marked.txt": text.encode("utf-16"),
        "a.jsonl": "".join(json.dumps(record) + "\n" for record in records).encode(),
        "a.json": json.dumps(records, indent=1).encode(),
        "a.csv": table(rows),
        "semicolons.CSV.gz": gzip.compress(b"\xef\xbb\xbf" + table([["Our news", ""], ["", ""], *rows], ";")),
        "a.tsv": table(rows, "\t"),
        "a.xlsx": workbook(notes=[["Made on Monday, by hand"]], news=rows),
        "a.parquet": parquet(id=[1, 2, 3, 4], body=[*PARTS, None]),
        "a.md": markdown.encode(),
        "a.html": html.encode(),
        "a.eml": mail(text),
        "html.eml": mail(html, "html"),
        "a.docx": word_document(),
        "a.pdf": pdf([(18, 20, HEADING), *lines, (11, 28, PARAGRAPHS[1]), (9, 500, "1")]),
    }
