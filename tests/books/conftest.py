import pytest

from vaak.books.book import Reading
from vaak.books.opening import open_book


@pytest.fixture
def read(tmp_path):
    def read(name, content, **reading):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))
        return open_book(path, Reading(**reading))

    return read
