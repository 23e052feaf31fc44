"""Reading and writing tables: CSV and its relatives, spreadsheets and JSON Lines."""

from core.tables.reading import read_table
from core.tables.table import BadRow, Table, fold_header
from core.tables.writing import CONTENT_TYPES, csv_lines, write_table

__all__ = ["CONTENT_TYPES", "BadRow", "Table", "csv_lines", "fold_header", "read_table", "write_table"]
