"""Searching the office's codes, and suggesting a finding's citation. Neither needs a link."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Final

from holdfast.domain.errors import suppress_refusal
from holdfast.domain.legal_codes import STARTER_CODE, CitationChoice, CodeLibrary, citation_key
from holdfast.services.laptop import Laptop
from holdfast.vault.citation_index import CitationMatch

_OFFERED: Final = 3
#: So many of the nearest findings and sections vote. Each gives its score to this power, and
#: less for each nearer one of the same citation, or a common citation would win by numbers alone.
_VOTERS, _POWER, _FADING = 25, 4, 0.8
#: Looked through for voters, where some are left out.
_CANDIDATES: Final = 400
#: What the office has done counts for more than a section's own words.
_SECTION_WEIGHT: Final = 0.5


def read_library(laptop: Laptop) -> CodeLibrary:
    with laptop.read() as work:
        return work.codes.library()


def search_codes(laptop: Laptop, typed: str) -> list[CitationChoice]:
    return read_library(laptop).search(typed)


def find_section(laptop: Laptop, citation: str) -> CitationChoice | None:
    return read_library(laptop).find(citation)


def advance_index(laptop: Laptop, inspections: int = 100) -> bool:
    """Indexes some of what was pulled since the last time. True while there is more."""
    with laptop.read() as work:
        if not work.citations.is_behind():
            return False
    # Suggestions can do without it.
    with suppress_refusal("disk-full"), laptop.write() as work:
        work.citations.index_some(inspections)
        return work.citations.is_behind()
    return False


def complete_index(laptop: Laptop) -> None:
    while advance_index(laptop, 1000):
        pass


def suggest_citations(laptop: Laptop, text: str, cited: Sequence[str] = ()) -> list[CitationChoice]:
    """The likeliest citations for a finding with these words, by what is indexed so far.

    ``cited`` is what its checklist cites. Every office is given the Food Code, which is not
    offered under a checklist that cites only other law.
    """
    with laptop.read() as work:
        library = work.codes.library()

        def is_food(citation: str) -> bool:
            return (found := library.find(citation)) is not None and found.code == STARTER_CODE

        if not cited or any(map(is_food, cited)):
            return _likeliest(work.citations.nearest(text, _VOTERS), library)
        near = work.citations.nearest(text, _CANDIDATES)
        others = (each for each in near if not is_food(each.citation))
        return _likeliest(list(islice(others, _VOTERS)), library)


def _likeliest(matches: Sequence[CitationMatch], library: CodeLibrary) -> list[CitationChoice]:
    choices: dict[str, CitationChoice] = {}
    votes: dict[str, float] = defaultdict(float)
    voters: Counter[str] = Counter()
    for match in matches:
        choice = library.find(match.citation)
        # Its code has changed, and is yet to be indexed again.
        if choice is None and match.is_section:
            continue
        choice = choice or CitationChoice(match.citation, match.title)
        key = citation_key(choice.citation)
        choices.setdefault(key, choice)
        weight = _SECTION_WEIGHT if match.is_section else 1
        votes[key] += weight * match.score**_POWER * _FADING ** voters[key]
        voters[key] += 1
    return [choices[key] for key in sorted(votes, key=votes.__getitem__, reverse=True)[:_OFFERED]]
