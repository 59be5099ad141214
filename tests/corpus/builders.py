"""Small books in each format, and a short way to read one."""

import csv
import io
import zipfile

import docx
import openpyxl

from genlab.corpus import Reading, read_book

CONTAINER = """<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>"""


def reading_of(column=None, **options):
    return Reading(**{"columns": () if column is None else (str(column),)} | options)


def read(data, name="book", **options):
    return read_book(
        [(name, data.encode() if isinstance(data, str) else data)], reading_of(**options)
    )


def zip_of(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in members.items():
            archive.writestr(path, data)
    return stream.getvalue()


def page_of(body):
    return (
        '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">'
        f"<head><title>Window title</title></head><body>{body}</body></html>"
    )


def epub_members(*bodies, version=3, repeat=1):
    """The zip and the manifest list the chapters backward: only the spine has their order."""
    forward = range(len(bodies))
    contents = {
        2: ("toc.ncx", 'media-type="application/x-dtbncx+xml"', "<ncx><text>Contents</text></ncx>"),
        3: ("nav.xhtml", 'properties="nav"', page_of("<nav>Contents</nav>")),
    }
    path, attributes, markup = contents[version]
    manifest = f'<item id="toc" href="{path}" {attributes}/>' + "".join(
        f'<item id="c{n}" href="../text/part%20{9 - n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in reversed(forward)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in forward) * repeat
    return {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": CONTAINER,
        "OPS/book.opf": f'<package xmlns="http://www.idpf.org/2007/opf" version="{version}.0">'
        f"<manifest>{manifest}</manifest><spine>{spine}</spine></package>",
        f"OPS/{path}": markup,
        **{f"text/part {9 - n}.xhtml": page_of(bodies[n]) for n in reversed(forward)},
    }


def epub_of(*bodies, **options):
    return zip_of(epub_members(*bodies, **options))


def docx_of(*paragraphs, edit=lambda document: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    edit(document)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def csv_of(rows, separator=",", **dialect):
    """The rows as a spreadsheet writes them."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **dialect).writerows(rows)
    return stream.getvalue()


def xlsx_of(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def word_xml(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'


def pdf_of(*pages, trailer="", title=""):
    """Each page is a list of lines. One with none holds a picture, as a scanned page does."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        picture = "600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
        content = f"BT /F 10 Tf 14 TL 50 750 Td {shown} ET" if lines else picture
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    if title:
        objects.append(f"<</Title({title})>>")
        trailer += f"/Info {len(objects)} 0 R"
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}\n"
    return f"{file}{table}{end}%%EOF\n".encode("cp1252")
