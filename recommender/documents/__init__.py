"""Documents, bibliographies and access logs as plain records. Works without Django."""

from recommender.documents.document import Document, Unreadable
from recommender.documents.reading import read_documents

__all__ = ["Document", "Unreadable", "read_documents"]
