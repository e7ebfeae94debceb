"""The methods of `League` that host it for entrants at home."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

from conquian_arena.api.league_access import LeagueAccess
from conquian_arena.api.options import (
    AnyPath,
    checked_cluster,
    checked_jobs,
    checked_number,
    site_title,
)
from conquian_arena.errors import UsageError
from conquian_arena.league.backup import back_up
from conquian_arena.server.invitations import (
    USUAL_PORT,
    Invitation,
    Invitations,
    invitees,
    league_address,
    personal_link,
)


class HostingMethods(LeagueAccess):
    def invite(self, *names: str, add: bool = False, organiser: bool = False) -> Invitations:
        """New personal links, which revoke the old. With no names, for all who have none yet.

        `add` first adds the names that are no entrant's. `organiser` gives the organiser's link.
        """
        with self._open() as league, league.store.database.transaction(write=True):
            register, address = league.register(), league_address(league)
            for name in names if add else ():
                if not register.with_name_or_id(name):
                    register.enrol(name, {})  # refused if someone has it as their alias
            people = invitees(league, register, names) if names or not organiser else []
            wanted = [(p.id, p.name, p.ids.get("email")) for p in people]
            made = []
            for id, name, email in [*wanted, *[(None, "the organiser", None)] * organiser]:
                token = league.store.tokens.invite(id)
                made.append(Invitation(name, token, personal_link(address, token), email))
            return Invitations(made)

    def host(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = USUAL_PORT,
        https_cert: AnyPath | None = None,
        https_key: AnyPath | None = None,
        jobs: int | None = None,
        sandbox: str | None = None,
        scheduler: str | None = None,
        tls_ca_file: AnyPath | None = None,
        tls_cert: AnyPath | None = None,
        tls_key: AnyPath | None = None,
        on_ready: Callable[[str], None] | None = None,
        stop: Event | None = None,
    ) -> None:
        """Take uploads, play the games and serve the site, until `stop` is set.

        `on_ready` is given the address.
        """
        checked_number("--port", port, 0, 65535)
        if (https_cert is None) != (https_key is None):
            raise UsageError("--https-cert and --https-key go together. Give both.")
        cluster = [
            scheduler,
            *(f and str(Path(f).absolute()) for f in (tls_ca_file, tls_cert, tls_key)),
        ]
        checked_cluster(scheduler, tls_ca_file, tls_cert, tls_key)
        with self._open() as league:
            title, _ = site_title(league.settings.title), league.secret
        if (box := self._players(sandbox).sandbox.name) == "none":
            raise UsageError(
                "A host runs strangers' code, so it takes no uploads without a sandbox. Drop "
                "--sandbox none, and unset CONQUIAN_SANDBOX."
            )
        from conquian_arena.server import jobs as host_jobs  # these need POSIX
        from conquian_arena.server.serving import host_league
        from conquian_arena.site.live import LiveSite
        from conquian_arena.web.server import listen

        folder, jobs = self.folder.absolute(), checked_jobs(jobs)
        play = host_jobs.command(
            "play", folder, sandbox=box, jobs=jobs, cluster=scheduler and cluster
        )
        with listen(host, port) as listener:
            host_league(
                LiveSite(folder, title, hosted=True),
                folder,
                listener,
                sandbox=box,
                play=play,
                https=(Path(https_cert), Path(https_key)) if https_cert and https_key else None,
                ready=on_ready or (lambda address: None),
                stop=stop or Event(),
            )

    def backup(self, out: AnyPath) -> None:
        """Copy the league to the new folder `out`, as it is at one moment, even while in use."""
        with self._open_to_read() as league:
            back_up(league, Path(out))
