"""A league's entrants: finding one, and each change that can be made to them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from conquian_arena.errors import Refusal, UsageError, did_you_mean
from conquian_arena.intake import BadName, check_name, examples, name_key
from conquian_arena.intake.names import person_name, plain_words, some
from conquian_arena.league.aliases import new_alias
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import LASTING_IDS, Entrant
from conquian_arena.store import Store


class Register:
    """The entrants as they were when it was made, and as it changes them."""

    def __init__(self, store: Store, secret: Callable[[], bytes]) -> None:
        self._store = store
        self._secret = secret
        self._all = {entrant.id: entrant for entrant in store.entrants.all()}
        self._aliases = {name_key(entrant.alias) for entrant in self._all.values()}

    def __getitem__(self, id: int) -> Entrant:
        return self._all[id]

    def entrants(self) -> list[Entrant]:
        """People and teams."""
        return [entrant for entrant in self._all.values() if not entrant.removed]

    def people(self) -> list[Entrant]:
        people = (entrant for entrant in self.entrants() if not entrant.is_team)
        return sorted(people, key=lambda person: (plain_words(person.name), person.id))

    def members(self, team: Entrant) -> list[Entrant]:
        return [person for person in self.people() if person.team == team.id]

    def team_or_self(self, entrant: Entrant) -> Entrant:
        return self._all[entrant.id if entrant.team is None else entrant.team]

    def recipient(self, entrant: Entrant) -> Entrant:
        """Whose bot this entrant's hand-in is for. A disqualified member cannot send a team's."""
        return entrant if entrant.disqualified else self.team_or_self(entrant)

    def owner(self, entrant: Entrant) -> Entrant:
        """Whose bot plays for this entrant. A member's own does so until the team has one."""
        team = self.team_or_self(entrant)
        return entrant if team.bot is None and entrant.bot is not None else team

    def current(self, entrant: Entrant) -> BotVersion | None:
        key = self.owner(entrant).bot
        return next((bot for bot in self._store.bots.versions(key or "") if bot.current), None)

    def is_disqualified(self, entrant: Entrant) -> bool:
        return entrant.disqualified or self.team_or_self(entrant).disqualified

    def meaning(self, typed: str) -> list[Entrant]:
        """The entrants with this alias; or else this name; or else this id or address."""
        key, words, entrants = name_key(typed), sorted(plain_words(typed)), self.entrants()
        return (
            [e for e in entrants if name_key(e.alias) == key]
            or [e for e in entrants if name_key(e.name) == key]
            or [e for e in entrants if any(name_key(e.ids.get(k, "?")) == key for k in LASTING_IDS)]
            or [e for e in entrants if words and sorted(plain_words(e.name)) == words]
        )

    def find(self, typed: str) -> Entrant:
        found = self.meaning(typed)
        if len(found) > 1:
            raise Refusal(f"{typed} could be {described(found)}. Give the alias.")
        if not found:
            known = [name for e in self.entrants() for name in (e.name, e.alias)]
            raise Refusal(
                f"This league has no entrant called {typed[:100]!r}.{did_you_mean(typed, known)} "
                "`conquian entrants` lists them."
            )
        return found[0]

    def add(self, name: str, **fields: Any) -> Entrant:
        id = max(self._all, default=0) + 1
        alias = new_alias(self._secret(), id, self._aliases | self._store.bots.keys())
        entrant = Entrant(id, person_name(name) or alias, alias, **fields)
        self._store.entrants.add(entrant)
        self._all[id] = entrant
        self._aliases.add(alias)
        return entrant

    def update(self, entrant: Entrant, **changes: Any) -> Entrant:
        self._store.entrants.update(entrant, **changes)
        self._all[entrant.id] = replace(self._all[entrant.id], **changes)
        return self._all[entrant.id]

    def enrol(self, name: str, ids: Mapping[str, str]) -> Entrant:
        """Add a person by hand. A second of one name needs an id that tells them apart."""
        name = _checked(name)
        for entrant in () if ids else self.entrants():
            if name_key(name) in map(name_key, (entrant.name, entrant.alias)):
                raise Refusal(
                    f"{described([entrant])} is an entrant already. "
                    "To add another person, give them an --id or an --email of their own."
                )
        return self.set_ids(self.add(name, listed=True), ids)

    def set_ids(self, entrant: Entrant, ids: Mapping[str, str]) -> Entrant:
        for other in self.entrants():
            for kind, value in ids.items():
                if other.id != entrant.id and name_key(other.ids.get(kind, "")) == name_key(value):
                    raise Refusal(f"{value} belongs to {described([other])} already.")
        return self.update(entrant, ids={**entrant.ids, **ids})

    def rename(self, entrant: Entrant, name: str, *, listed: bool) -> Entrant:
        """Downloads that still use the old name will find them."""
        name = _checked(name)
        others = (*entrant.other_names, entrant.name)
        others = tuple(other for other in dict.fromkeys(others) if other != name)
        return self.update(entrant, name=name, other_names=others, listed=listed)

    def set_alias(self, entrant: Entrant, alias: str) -> Entrant:
        key = name_key(alias := _checked(alias))
        others = [other for other in self._all.values() if other.id != entrant.id]
        taken = {name_key(text) for other in others for text in (other.alias, other.name)}
        if key in {*taken, *examples(), *(self._store.bots.keys() - {entrant.bot})}:
            raise Refusal(f"{alias} is the name of another entrant or bot. Choose another alias.")
        self._aliases.add(key)
        return self.update(entrant, alias=alias)

    def assign(self, entrant: Entrant, bot: BotVersion) -> Entrant:
        """Give a bot that was entered without an owner to an entrant who has none."""
        if bot.entrant is not None or bot.is_example:
            raise Refusal(f"{bot.name} is an example, or has an owner already.")
        if entrant.bot is not None:
            raise Refusal(
                f"{entrant.name} has a bot already. `conquian retire` takes the other out."
            )
        return self.update(entrant, bot=name_key(bot.name))

    def join(self, name: str, members: Sequence[Entrant], *, listed: bool = True) -> Entrant:
        """Put people in the team called `name`, which is made if there is none."""
        if teams := [member.name for member in members if member.is_team]:
            raise UsageError(f"{some(teams)} is a team, and only people can be members.")
        key = name_key(name) if listed else None
        named = [e for e in self.entrants() if key in (name_key(e.name), name_key(e.alias))]
        # A download that gave only a team's name made it an entrant with no ids.
        team = next((e for e in named if e.is_team), None) or next(iter(named), None)
        if team is None:
            team = self.add(_checked(name), is_team=True, listed=listed)
        elif not team.is_team:
            if team.listed or team.team is not None or team.id in (m.id for m in members):
                raise UsageError(f"{team.name} is a person. Give the team's name first.")
            team = self.update(team, is_team=True, ids={})
        for member in members:
            self.update(member, team=team.id)
        return team

    def remove(self, entrant: Entrant) -> None:
        for member in self.members(entrant):
            self.update(member, team=None)
        self.update(entrant, removed=True, team=None)


def described(entrants: Iterable[Entrant]) -> str:
    """Names, each with what tells it from another that is the same."""

    def one(entrant: Entrant) -> str:
        marks = [entrant.ids[kind] for kind in LASTING_IDS if kind in entrant.ids][:1]
        return f"{entrant.name} ({', '.join([entrant.alias, *marks])})"

    names = list(map(one, entrants))
    return " or ".join(names[:4]) + f" or {len(names) - 4} more" * (len(names) > 4)


def _checked(name: str) -> str:
    try:
        return check_name(name)
    except BadName as error:
        raise UsageError(error.problem) from None
