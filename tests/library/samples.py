"""Small documents, made here."""

import io
import zipfile


def pdf(title="Notes on cellar work", body="Casks are racked in spring."):
    text = f"BT /F 20 Tf 72 700 Td ({title}) Tj /F 10 Tf 0 -40 Td ({body}) Tj ET"
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources {font} /Contents 4 0 R >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
    ]
    numbered = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def squid(user, url, time=1700000000, status=200, method="GET"):
    return f"{time}.250  12 192.0.2.7 TCP_MISS/{status} 5120 {method} {url} {user} HIER_NONE/- -\n"


def common(user, url, clock="23:13:20", tail=""):
    return f'192.0.2.7 - {user} [14/Nov/2023:{clock} +0100] "GET {url} HTTP/1.1" 200 5120{tail}\n'
