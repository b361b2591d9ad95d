"""Whether one version of an inspection says all that another does."""

from holdfast.domain.content import InspectionContent

#: Signing sets these, so they tell nothing of what the person wrote.
_STAMPS = {"signatures", "time_out", "inspector", "site"}


def as_written(content: InspectionContent | None) -> dict[str, object]:
    return (content or InspectionContent()).model_dump(exclude=_STAMPS, exclude_defaults=True)


def is_within(part: object, whole: object) -> bool:
    """True if ``whole`` only adds to ``part``."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(is_within(value, whole.get(key)) for key, value in part.items())
    if isinstance(part, tuple) and isinstance(whole, tuple):
        return all(any(is_within(each, other) for other in whole) for each in part)
    if isinstance(part, str) and isinstance(whole, str):
        words = part.split()
        return whole.split()[: len(words)] == words
    return part == whole
