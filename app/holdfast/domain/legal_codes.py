"""The office's codes, and finding a section of one by its citation or its words."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Final

from pydantic import Field

from holdfast.domain.base_types import FrozenModel, Id, Name, Text, normalized
from holdfast.domain.content import Finding, Severity

MOST_DAYS: Final = 3650
#: The code that every new office is given.
STARTER_CODE: Final = "FDA Food Code 2022"
_DASHES: Final = re.compile("[\u2010-\u2015\u2212]")
_SECTION_SIGN: Final = re.compile(r"[§¶]|\bsec(?:tion)?\b\.?")
_PARAGRAPH: Final = re.compile(r"\([^()]*\)$")
_ENDING: Final = re.compile(r"(?<=\w{3})(ing|ed|es|s)$")


class CodeSection(FrozenModel):
    number: Name = Field(min_length=1)
    title: Name = ""
    #: Its class as the code words it, such as "Pf", and what that means.
    class_name: Name = ""
    severity: Severity | None = None
    text: Text = ""
    #: Days allowed for correcting a violation.
    days: int | None = Field(default=None, ge=0, le=MOST_DAYS)


class LegalCode(FrozenModel):
    """One code, whole. One that was removed stays with no sections, so that laptops hear of it."""

    id: Id
    name: Name
    sections: tuple[CodeSection, ...] = ()
    #: Of two codes that use the same number, the higher one is cited by the number alone.
    precedence: int = 0


def code_id(name: str) -> str:
    return "code-" + hashlib.sha256(normalized(name).encode()).hexdigest()[:32]


def citation_key(citation: str) -> str:
    """The same for two spellings of a citation: "§ 3-501.16 (A)" and "3–501.16(a)"."""
    text = _DASHES.sub("-", normalized(unicodedata.normalize("NFKC", citation)))
    return "".join(_SECTION_SIGN.sub("", text).split())


def words_in(text: str) -> list[str]:
    """Runs of letters or of digits, in lower case and without accents."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W\d_]+|\d+", letters)


@dataclass(frozen=True)
class CitationChoice:
    """A citation that can be given to a finding. One known only from past findings has no terms."""

    citation: str
    title: str
    #: The name of its code.
    code: str = ""
    section: CodeSection | None = None

    def is_cited_by(self, citation: str) -> bool:
        """Whether this is its citation, perhaps after words of its code's name."""
        named = set(words_in(citation)) - set(words_in(self.citation))
        ending = " ".join(citation.split()[-len(self.citation.split()) :])
        is_same = citation_key(ending) == citation_key(self.citation)
        return is_same and named <= set(words_in(self.code))

    def written_like(self, citations: Iterable[str]) -> str:
        """Its citation, after its code's name as the first of these that names it does."""
        if self.section and self.citation == self.section.number:
            for each in citations:
                name = " ".join(each.split()[:-1])
                named = set(words_in(name))
                if named and named <= set(words_in(self.code)):
                    return f"{name} {self.citation}"[-500:]
        return self.citation

    def terms_for(self, finding: Finding, day_of_visit: date) -> dict[str, Any]:
        """The severity and deadline that its section gives a finding, by field.

        No class makes an imminent hazard less urgent, or moves what an earlier visit ordered.
        """
        terms: dict[str, Any] = {}
        if not self.section or finding.carried_from:
            return terms
        is_imminent = finding.severity is Severity.IMMINENT
        if self.section.severity and not is_imminent:
            terms["severity"] = self.section.severity
        if self.section.days is not None:
            day = day_of_visit + timedelta(days=self.section.days)
            terms["correct_by"] = min(day, finding.correct_by or day) if is_imminent else day
        return terms


class CodeLibrary:
    """All the office's codes. A number that a code of higher precedence has too is cited with
    its own code's name before it, so that every citation means one section.
    """

    def __init__(self, codes: Iterable[LegalCode]) -> None:
        self.codes = sorted((c for c in codes if c.sections), key=lambda c: (-c.precedence, c.id))
        self._by_key: dict[str, list[CitationChoice]] = {}
        self._all: list[tuple[str, CitationChoice]] = []
        for code in self.codes:
            for section in code.sections:
                key = citation_key(section.number)
                same = self._by_key.setdefault(key, [])
                citation = f"{code.name} {section.number}"[-500:] if same else section.number
                same.append(CitationChoice(citation, section.title, code.name, section))
                self._all.append((key, same[-1]))

    def find(self, citation: str) -> CitationChoice | None:
        """The section that is cited, perhaps after words of its code's name.

        A paragraph that is not listed, as in 3-501.16(A), has the terms of its section.
        """
        words = citation.split()
        for cut in range(min(len(words), 20)):
            named = set(words_in(_SECTION_SIGN.sub("", " ".join(words[:cut]).casefold())))
            key, is_whole = citation_key(" ".join(words[cut:])), True
            while key:
                fitting = [c for c in self._by_key.get(key, ()) if named <= set(words_in(c.code))]
                if fitting:
                    found = next((c for c in fitting if named == set(words_in(c.code))), fitting[0])
                    if is_whole:
                        return found
                    return CitationChoice(" ".join(words), found.title, found.code, found.section)
                key, is_whole = _PARAGRAPH.sub("", key) if _PARAGRAPH.search(key) else "", False
        return None

    def search(self, typed: str) -> list[CitationChoice]:
        """The section cited, those whose numbers begin so, then those that have all the words.

        Words in a title come before words in a text. With nothing typed, every section.
        """
        if not typed.strip():
            return [choice for _key, choice in self._all]
        key, cited = citation_key(typed), self.find(typed)
        found = [*([cited] if cited else []), *self._by_key.get(key, ())]
        found += (choice for number, choice in self._all if key and number.startswith(key))
        if any(map(str.isalpha, key)):
            # What has no space in it is sought whole: "4.1" is not any "4" and any "1".
            parts = (" ".join(words_in(part)) for part in typed.split())
            terms = [f" {_ENDING.sub('', part)}" for part in parts if part]
            for texts in self._words:
                pairs = zip(self._all, texts, strict=True)
                found += (c for (_key, c), text in pairs if all(term in text for term in terms))
        return list({each.citation: each for each in found}.values())

    @cached_property
    def _words(self) -> tuple[list[str], list[str]]:
        """For each section, its number and title; then those with its text."""
        titles = [" ".join(["", *words_in(f"{key} {choice.title}")]) for key, choice in self._all]
        texts = (choice.section.text if choice.section else "" for _key, choice in self._all)
        return titles, [" ".join([a, *words_in(b)]) for a, b in zip(titles, texts, strict=True)]
