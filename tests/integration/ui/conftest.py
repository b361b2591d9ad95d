import threading

import pytest
import sqlalchemy as sa


@pytest.fixture
def disk(town):
    """Ines's vault may grow to ``disk["pages"]``, and SQLite itself says when it is full."""
    room = {"pages": 10**6}

    @sa.event.listens_for(town.inspector.laptop.vault.engine, "checkout")
    def limit(driver, *_pool):
        driver.execute(f"PRAGMA max_page_count = {room['pages']}").fetchone()

    return room


@pytest.fixture
def go_on():
    """For a job or a request to wait on. It is set at the end, whatever became of the test."""
    event = threading.Event()
    yield event
    event.set()
