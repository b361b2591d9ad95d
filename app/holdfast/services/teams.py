"""Teams by name, made where they do not exist yet."""

from collections.abc import Sequence

from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.operations import OperationKind
from holdfast.protocol.operations import TeamPayload
from holdfast.services.directory import OfficeDirectory
from holdfast.services.enqueue import NewOperation
from holdfast.services.laptop import Laptop


def teams_named(
    laptop: Laptop, directory: OfficeDirectory, names: Sequence[str]
) -> tuple[dict[str, str], list[NewOperation]]:
    """The id for each name, and the acts that create the teams that do not exist yet."""
    known = {normalized(team.name): team.id for team in directory.teams.values()}
    acts = []
    for name in names:
        if normalized(name) not in known:
            team = TeamPayload.from_input(id=laptop.clock.new_id(), name=clean_text(name).strip())
            known[normalized(name)] = team.id
            acts.append(NewOperation(OperationKind.SAVE_TEAM, team, subtitle=team.name))
    return {name: known[normalized(name)] for name in names}, acts
