"""A league's settings and games for an author, who may have only its address or its kit."""

from pathlib import Path

from conquian_arena.api.connection import is_address
from conquian_arena.api.options import AnyPath, path_or_none
from conquian_arena.errors import log
from conquian_arena.league.folder import SETTINGS, is_league
from conquian_arena.league.lookup import DEFAULT_LEAGUE, Located, locate
from conquian_arena.league.settings import Settings, read


def handed_out_settings(league: AnyPath | None) -> Settings | None:
    """The settings of a hosted league, a kit's folder or a league.toml; or else None.

    With no `league`, they are those of the kit in the working folder, unless it has a ./league.
    """
    if is_address(league):
        from conquian_arena.api.remote_league import RemoteLeague

        return RemoteLeague(league).settings()
    path = Path(league or "")
    if path.is_file():
        return read(path)
    if is_league(path) or not (path / SETTINGS).is_file():
        return None
    if not league:
        if is_league(DEFAULT_LEAGUE):
            return None
        log.info("The rules and limits are those of %s.", SETTINGS)
    return read(path / SETTINGS)


def find_record(id: str, league: AnyPath | None, file: Path | None) -> Located:
    """The game whose id starts with `id`, in an export, a hosted league or a league's folder."""
    if is_address(league) and file is None:
        from conquian_arena.api.remote_league import RemoteLeague

        return Located(RemoteLeague(league).game(id), None)
    return locate(id, path_or_none(league), file)
