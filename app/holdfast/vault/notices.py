"""The cache of the teams' notices."""

from collections.abc import Iterable, Sequence

from holdfast.domain.notice_text import NoticeStage, stage_of
from holdfast.domain.notices import Notice
from holdfast.vault.store import AMONG, ChangeTopic, VaultStore, among


class NoticeCache(VaultStore):
    def put(self, notices: Sequence[Notice]) -> None:
        rows = [
            (
                *(each.id, each.preparation.inspection, each.site, each.team),
                *(stage_of(each).name, each.timeline[-1].at.isoformat(), each.to_json()),
            )
            for each in notices
        ]
        sql = "INSERT OR REPLACE INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._write_many(ChangeTopic.NOTICES, sql, rows)

    def get(self, notice_id: str) -> Notice | None:
        return next(iter(self._where("id = ?", notice_id)), None)

    def numbered(self, number: str) -> Notice | None:
        """None unless just one has this number."""
        found = self._where("upper(substr(id, -8)) = upper(?)", number)
        return found[0] if len(found) == 1 else None

    def at_site(self, site: str) -> list[Notice]:
        return self._where("site = ?", site)

    def of_inspection(self, inspection: str) -> list[Notice]:
        return self._where("inspection = ?", inspection)

    def at_stages(
        self, stages: Iterable[NoticeStage], offset: int = 0, limit: int = -1
    ) -> list[Notice]:
        names = among(stage.name for stage in stages)
        return self._where(f"stage IN {AMONG}", names, offset=offset, limit=limit)

    def counts(self) -> dict[NoticeStage, int]:
        rows = self._rows("SELECT stage, count(*) FROM notices GROUP BY stage")
        return {NoticeStage[name]: count for name, count in rows}

    def _where(self, condition: str, value: str, offset: int = 0, limit: int = -1) -> list[Notice]:
        """The latest to change first."""
        sql = f"""SELECT record FROM notices WHERE {condition}
                  ORDER BY changed_at DESC, rowid DESC LIMIT ? OFFSET ?"""
        return list(map(Notice.model_validate_json, self._column(sql, value, limit, offset)))
