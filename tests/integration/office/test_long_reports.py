"""Reports of many pages."""

from holdfast.domain import limits
from holdfast.domain.content import InspectionContent
from tests.unit.reports.samples import sample
from tests.unit.reports.test_render import everywhere, pages, words


def test_long_text_runs_on_and_none_falls_off_the_page():
    text = "Grease on the wall. " * 400 + "\nW" * 80 + "W" * 300 + " Ω"
    seen = []

    def note(words, matrix, text_matrix, *_):
        if "Ω" in words:
            seen.append(matrix[5] + matrix[3] * text_matrix[5])

    for page in pages(everywhere(text)):
        page.extract_text(visitor_text=note)
    assert len(seen) >= 10
    assert all(60 < height < 800 for height in seen)


def test_notes_at_the_limit_are_printed_whole():
    notes = "x" * (limits.TEXT_CHARACTERS - 4) + " end"
    assert "x end" in words(sample(content=InspectionContent(notes=notes)))
