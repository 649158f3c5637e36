import pytest

from wavesift.phrasing import on_command_line


@pytest.fixture(autouse=True)
def advice_names_options():
    """These tests follow the advice of a refusal as the command line words it."""
    before = on_command_line.set(True)
    yield
    on_command_line.reset(before)


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a file and return its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
