from tests.cli.conftest import run, speak  # noqa: F401
