"""The organiser's page."""

import shutil

from starlette.requests import Request
from starlette.responses import Response

from conquian_arena.course.entrant_list import entrant_row
from conquian_arena.errors import Refusal
from conquian_arena.league.folder import DATABASE
from conquian_arena.league.outcomes import outcomes
from conquian_arena.league.register import Register
from conquian_arena.records.entrants import Entrant
from conquian_arena.server.context import changing, field_of, host_of, page, reading, redirect
from conquian_arena.server.forms import invite_once, new_link

_REFUSALS = 20  # the most that are listed


def home(request: Request) -> Response:
    with reading(request) as league:
        store, register = league.store, league.register()
        invitee, link = new_link(request, league)
        return page(
            request,
            "organiser",
            register=register,
            link=link,
            link_for=invitee and register[invitee].name,
            people=[(outcome.person, entrant_row(outcome)) for outcome in outcomes(league, None)],
            invited=store.tokens.invited(),
            queue=store.uploads.with_status("waiting")[::-1],
            refusals=store.uploads.with_status("refused", _REFUSALS),
            suspended=[bot for bot in store.bots.all() if bot.current and bot.suspension],
            used=store.uploads.bytes_by_owner(),
            database=sum(file.stat().st_size for file in league.folder.glob(f"{DATABASE}*")),
            free=shutil.disk_usage(league.folder).free,
            paused=store.facts.paused.get(),
            troubles=sorted(host_of(request).supervisor.troubles),
            settings_error=host_of(request).supervisor.settings_error,
        )


def invite(request: Request) -> Response:
    """An entrant who is chosen, or a new one who is named."""
    name = field_of(request, "name")

    def new_token() -> str:
        register = league.register()
        person = register.enrol(name, {}) if name else _chosen(request, register)
        if person.is_team:
            raise Refusal("A team has no link of its own. Invite its members.")
        return league.store.tokens.invite(person.id)

    with changing(request) as league:
        if not (name or field_of(request, "entrant")):
            raise Refusal("Write the new entrant's name.")
        id, _ = invite_once(request, new_token, name, field_of(request, "entrant"))
    return redirect(request, f"organiser.html?link={id}")


def disqualify(request: Request) -> Response:
    with changing(request) as league:
        register = league.register()
        register.update(_chosen(request, register), disqualified=True)
    return redirect(request, "organiser.html")


def lift_disqualification(request: Request) -> Response:
    with changing(request) as league:
        register = league.register()
        register.update(_chosen(request, register), disqualified=False)
    return redirect(request, "organiser.html")


def lift_suspension(request: Request) -> Response:
    with changing(request) as league:
        for bot in league.store.bots.all():
            if str(bot.id) == field_of(request, "version"):
                league.store.bots.lift_suspension(bot)
    return redirect(request, "organiser.html")


def pause(request: Request) -> Response:
    with changing(request) as league:
        league.store.facts.paused.set(field_of(request, "paused") == "yes")
    return redirect(request, "organiser.html")


def _chosen(request: Request, register: Register) -> Entrant:
    """By id, since an entrant could take another's old alias while the page is open."""
    for entrant in register.entrants():
        if str(entrant.id) == field_of(request, "entrant"):
            return entrant
    raise Refusal("There is no such entrant. They may have been removed meanwhile.")
