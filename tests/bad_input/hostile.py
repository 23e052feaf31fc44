"""The makings of files that expand, nest or never end."""

import io
import json
import tarfile
import zipfile
import zlib
from functools import cache

from core import limits
from core.tables import write_table
from tests.formats.samples import PREFIXES
from tests.library.samples import pdf, zipped

MB = limits.MEGABYTE
LONG = "http://example.org/" + "n" * MB + "/"
OWL = "http://www.w3.org/2002/07/owl#"
RDF = f'xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:o="{OWL}"'
LAUGHS = '<!ENTITY e0 "tea">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(11))
ONE_LARGE = f'<!ENTITY e11 "{"tea " * 50_000}">'
SHEET = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{}</sheetData></worksheet>'
FIRST_CELL = '<row r="1"><c r="A1"><v>1</v></c></row>'


def many(template, count):
    """`#` becomes each number, and `^` the one before."""
    return "".join(template.replace("#", str(n + 1)).replace("^", str(n)) for n in range(count))


def bomb(compress, block=b"a"):
    """Streams may be joined, so 4 GB take no longer to pack than 4 MB."""
    return compress(block * (4 * MB // len(block))) * 1000


@cache
def deflated_spaces(megabytes):
    packer = zlib.compressobj(9, wbits=-15)
    return (packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + packer.flush()


def with_bomb(parts, name, stated=3000 * MB):
    """A zip file with one more member, which unpacks to 3,000 MB whatever size it states."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for other, data in parts.items():
            if other != name:
                archive.writestr(other, data)
        archive.writestr(name, deflated_spaces(3000))
        member = archive.getinfo(name)
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, stated
    return content.getvalue()


def workbook(rows=FIRST_CELL, strings="<sst/>", doctype=""):
    with zipfile.ZipFile(io.BytesIO(write_table(["a"], [["b"]], "xlsx"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return parts | {"xl/worksheets/sheet1.xml": doctype + SHEET.format(rows), "xl/sharedStrings.xml": strings}


def shared_text(text, uses, doctype=""):
    rows = '<row><c t="s"><v>0</v></c></row>' * uses
    return zipped(workbook(rows, f"{doctype}<sst><si><t>{text}</t></si></sst>"))


def repeated_ods():
    cell = (
        '<table:table-cell table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>'
    )
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    content = (
        f'<office:document-content><table:table table:name="a">{row}</table:table></office:document-content>'
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def packed_often(times):
    data = b"word"
    for _ in range(times):
        data = zipped({"inner.zip": data})
    return data


def sparse_tar():
    member = tarfile.TarInfo("a.txt")
    member.pax_headers = {"GNU.sparse.map": "0,0", "GNU.sparse.size": str(2**40)}
    return member.tobuf(tarfile.PAX_FORMAT) + bytes(1024)


def pdf_bomb():
    stream = b"\x78\xda" + deflated_spaces(3000)
    before, _, after = pdf().partition(b"<< /Length")
    header = b"<< /Filter /FlateDecode /Length %d >>\nstream\n" % len(stream)
    return before + header + stream + after[after.index(b"\nendstream") :]


def rdf_xml(body, entities="", attributes=""):
    return f'<?xml version="1.0"?><!DOCTYPE r:RDF [{entities}]><r:RDF {RDF} {attributes}>{body}</r:RDF>'


def owl_xml(body, entities=""):
    return f'<?xml version="1.0"?><!DOCTYPE Ontology [{entities}]><Ontology xmlns="{OWL}">{body}</Ontology>'


def json_ld(context, graph):
    return json.dumps({"@context": context, "@graph": graph})


def nested(opening, middle, closing, depth=200_000):
    return opening * depth + middle + closing * depth


def shared_definition():
    classes = many(":c# rdfs:subClassOf _:all .", 20_000)
    return f"{PREFIXES} _:all owl:intersectionOf ({many(' :p#', 20_000)}) . {classes}"
