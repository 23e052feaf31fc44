"""Where this installation keeps its files, and what it generates there on first use."""

import gzip
import hashlib
import os
import secrets
from importlib.metadata import distribution
from pathlib import Path
from tempfile import NamedTemporaryFile

PACKAGE = Path(__file__).resolve().parent
IS_WHEEL = (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE if IS_WHEEL else PACKAGE.parent
DEFAULT_DATA_DIR = Path.home() / ".obum" if IS_WHEEL else ASSETS / "data"


def secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    if not path.exists():
        _create(path, secrets.token_urlsafe(50).encode())
    return path.read_text().strip()


def plotly_folder(data_dir: Path) -> Path:
    """A folder with the Plotly package's script and a compressed copy, for WhiteNoise to serve."""
    package = distribution("plotly")
    folder = data_dir / "static" / f"plotly-{package.version}"
    if not (folder / "plotly.min.js.gz").exists():
        folder.mkdir(parents=True, exist_ok=True)
        script = Path(str(package.locate_file("plotly/package_data/plotly.min.js"))).read_bytes()
        _create(folder / "plotly.min.js", script)
        _create(folder / "plotly.min.js.gz", gzip.compress(script, compresslevel=6))
    return folder


def static_stamp(*folders: Path) -> str:
    """Changes whenever a static file does, so that browsers may cache them all for good."""
    digest = hashlib.sha256()
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        digest.update(path.parent.name.encode() + str(path.stat().st_size).encode())
        if path.stat().st_size < 1_000_000:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


def _create(path: Path, content: bytes) -> None:
    """Write a private file whole. When processes race, the first one's stays."""
    with NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(content)
        draft.flush()
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
