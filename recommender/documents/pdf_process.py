"""Run as a program: reads a PDF from standard input, and writes its text as JSON to `result`.

PDFium is not thread-safe, and a damaged file can make it hang or crash, so it gets a process of its own.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

import pypdfium2 as pdfium

TITLE_SEARCH_CHARACTERS = 1200


def largest_words(page: pdfium.PdfTextPage) -> str:
    """The run of text in the largest type near the top, if any stands out."""
    characters, size = [], 0.0
    for index in range(min(page.count_chars(), TITLE_SEARCH_CHARACTERS)):
        character = chr(pdfium.raw.FPDFText_GetUnicode(page, index))
        if character.isalnum():
            matrix = pdfium.raw.FS_MATRIX()
            pdfium.raw.FPDFText_GetMatrix(page, index, matrix)
            size = round(pdfium.raw.FPDFText_GetFontSize(page, index) * abs(matrix.d), 1)  # 0 if sideways
        characters.append((size, character))
    runs = [(size, "".join(c for _, c in run)) for size, run in groupby(characters, lambda pair: pair[0])]
    runs = [(size, text) for size, text in runs if len(text.strip()) > 8]
    title = max(runs, key=lambda run: run[0], default=(0, ""))[1]
    return title if len(runs) > 1 and len(title) < 300 else ""


def read(data: bytes, most_characters: int) -> dict[str, object]:
    pdf = pdfium.PdfDocument(data)
    pages, length = [], 0
    for page in pdf:
        pages.append(page.get_textpage().get_text_range())
        page.close()
        if (length := length + len(pages[-1])) > most_characters:
            break
    return {
        "pages": pages,
        "heading": largest_words(pdf[0].get_textpage()),
        "stated": pdf.get_metadata_dict(),
    }


if __name__ == "__main__":
    try:
        result = read(sys.stdin.buffer.read(), int(sys.argv[1]))
    except pdfium.PdfiumError as error:
        result = {"error": str(error)}
    Path("result").write_text(json.dumps(result))
