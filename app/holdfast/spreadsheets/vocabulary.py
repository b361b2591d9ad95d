"""What registers' words for results, purposes and severities usually mean."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from holdfast.domain.content import Severity, Verdict
from holdfast.domain.records import RE_INSPECTION, ROUTINE
from holdfast.spreadsheets.cells import plain

_Meaning = TypeVar("_Meaning")

# In each table the first match wins, so a negation comes before the word that it negates.
_VERDICTS = (
    (
        Verdict.NOT_INSPECTED,
        r"not (inspected|ready|located|accessible|applicable)|no (entry|access)|out ?(of )?bus"
        r"|unable|awaiting ?inspection|exempt|permanently closed|non inspecte",
    ),
    (Verdict.PASS, r"no (\w+ )?violations?|re ?opened|aucune? (infraction|anomalie)|sin infrac"),
    (
        Verdict.VIOLATION,
        r"(not|non|no|pas|nicht|nao|niet) ?(in )?"
        r"(complia|conform|satisf|pass|accept|approv|adequate|good|ok|apto|aprob|bestanden|voldoe)"
        r"|fail|unsatisf|insatisf|unaccept|out of compliance|closed|closure|urgent|poor|suspen"
        r"|major improvement|desfavorable|rechaz|reprov|onvoldoende|mangelhaft",
    ),
    (
        Verdict.CONDITIONAL,
        r"condition|condicion|improvement|a ameliorer|warning|auflagen|avec reserve|yellow",
    ),
    (Verdict.VIOLATION, r"violation|infraction|red$"),
    (
        Verdict.PASS,
        r"pass|satisf|complian|complie|conform|good|adequate|excellent|accept|approved|ok$|green"
        r"|apto|aprob|aprov|favorable|bestanden|voldoende",
    ),
)
_PURPOSES = (
    (RE_INSPECTION, r"re ?inspec|follow ?up|return|re ?check|re ?visit|suivi|seguim|nachkontr"),
    ("complaint", r"complaint|poisoning|illness|plainte|queja|denuncia|beschwerde|klacht"),
    ("licence", r"licen[cs]|permit|pre ?open|opening|^initial$|agrement"),
    (ROUTINE, r"routin|rutin|canvass|cycle|regular|scheduled|periodi|annual|programm"),
)
_SEVERITIES = (
    (Severity.MINOR, r"(not|non) ?criti|minor|mineur|low|blue|core|leve"),
    (Severity.IMMINENT, r"imminent|inminente"),
    (Severity.MAJOR, r"major|majeur|serious|significant|moderate|medium|foundation|grave"),
    (Severity.CRITICAL, r"criti|kritisch|crucial|high|red$|priority|(y|yes|true)$"),
)
_STARS: Mapping[str, Severity] = {"**": Severity.MAJOR, "***": Severity.CRITICAL}


def _first(table: tuple[tuple[_Meaning, str], ...], word: str) -> _Meaning | None:
    text = plain(word)
    return next((meaning for meaning, rule in table if re.search(rf"\b({rule})", text)), None)


@lru_cache(maxsize=1024)
def verdict_of(word: str) -> Verdict | None:
    """Grades and numbers get none: the same letter passes in one city and fails in the next."""
    return _first(_VERDICTS, word)


@lru_cache(maxsize=1024)
def purpose_of(word: str) -> str | None:
    return _first(_PURPOSES, word)


@lru_cache(maxsize=1024)
def severity_of(word: str) -> Severity:
    return _STARS.get(word) or _first(_SEVERITIES, word) or Severity.MINOR
