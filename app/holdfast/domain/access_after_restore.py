"""Access that was taken away after a backup was made, and that restoring it would give back."""

from holdfast.domain.records import Person


def restricted(restored: Person, later: Person) -> Person:
    """The restored person, less what they had lost by ``later``. Nothing is ever added."""
    roles = tuple(role for role in restored.roles if role in later.roles)
    return restored.replace(
        # Someone whose every role changed has nothing left to sign in for.
        roles=roles or restored.roles,
        teams=tuple(team for team in restored.teams if team in later.teams),
        disabled=restored.disabled or later.disabled or bool(restored.roles and not roles),
    )
