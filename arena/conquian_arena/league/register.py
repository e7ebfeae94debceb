"""A league's entrants: finding one, and each change that can be made to them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from conquian_arena.errors import Refusal, UsageError, argument, did_you_mean, for_page, quoted
from conquian_arena.intake import BadName, check_name, examples, name_key
from conquian_arena.intake.names import MAX_NAME, some
from conquian_arena.league.entrant_names import (
    id_key,
    new_alias,
    passes_for,
    person_name,
    plain_words,
)
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import LASTING_IDS, Entrant
from conquian_arena.store import Store

PUBLIC = "public:"  # typed before an alias or a bot's name, it rules out real names and ids


class Register:
    """The entrants as they were when it was made, and as it changes them."""

    def __init__(self, store: Store, secret: Callable[[], bytes]) -> None:
        self._store = store
        self._secret = secret
        self._all: dict[int, Entrant] = {}
        self._members: defaultdict[int | None, set[int]] = defaultdict(set)  # by team
        self._holders: defaultdict[tuple[str, str], set[int]] = defaultdict(set)  # by kind and id
        for entrant in store.entrants.all():
            self._keep(entrant)

    def _keep(self, entrant: Entrant) -> Entrant:
        if old := self._all.get(entrant.id):
            self._members[old.team].discard(old.id)
            for pair in old.ids.items():
                self._holders[pair].discard(old.id)
        self._all[entrant.id] = entrant
        self._members[entrant.team].add(entrant.id)
        for pair in entrant.ids.items():
            self._holders[pair].add(entrant.id)
        return entrant

    @cached_property
    def _public_names(self) -> set[str]:
        return {name_key(entrant.alias) for entrant in self._all.values()} | self._store.bots.keys()

    def __getitem__(self, id: int) -> Entrant:
        return self._all[id]

    def entrants(self) -> list[Entrant]:
        """People and teams."""
        return [entrant for entrant in self._all.values() if not entrant.removed]

    def people(self) -> list[Entrant]:
        return _by_name(entrant for entrant in self.entrants() if not entrant.is_team)

    def members(self, team: Entrant) -> list[Entrant]:
        return _by_name(self[id] for id in self._members[team.id] if not self[id].removed)

    def team_or_self(self, entrant: Entrant) -> Entrant:
        return self._all[entrant.id if entrant.team is None else entrant.team]

    def recipient(self, entrant: Entrant) -> Entrant:
        """Whose bot this entrant's hand-in is for. A disqualified member cannot send a team's."""
        return entrant if entrant.disqualified else self.team_or_self(entrant)

    def owner(self, entrant: Entrant) -> Entrant:
        """Whose bot plays for this entrant. A member's own does so until the team has one."""
        team = self.team_or_self(entrant)
        if team.id == entrant.id or entrant.bot is None or self._own_version(team):
            return team
        return entrant

    def current(self, entrant: Entrant) -> BotVersion | None:
        return self._own_version(self.owner(entrant))

    def _own_version(self, owner: Entrant) -> BotVersion | None:
        versions = self._store.bots.versions(owner.bot or "")
        return next((bot for bot in versions if bot.current), None)

    def is_disqualified(self, entrant: Entrant) -> bool:
        return entrant.disqualified or self.team_or_self(entrant).disqualified

    def meaning(self, typed: str) -> list[Entrant]:
        """Everyone whom `typed` could mean. No kind of name wins, since entrants choose some."""
        found = self.with_alias(typed) + self.with_name_or_id(typed)
        return list({entrant.id: entrant for entrant in found}.values())

    def with_alias(self, typed: str) -> list[Entrant]:
        key = name_key(typed.removeprefix(PUBLIC))
        return [entrant for entrant in self.entrants() if name_key(entrant.alias) == key]

    def with_id(self, kind: str, value: str) -> list[Entrant]:
        return [self[id] for id in self._holders[kind, value] if not self[id].removed]

    def with_name_or_id(self, typed: str) -> list[Entrant]:
        """Those whose name or id is `typed`. Words may come in any order, and lack accents."""
        if typed.startswith(PUBLIC):
            return []
        return _called(typed, self.entrants())

    def rivals_for(self, typed: str, bot: BotVersion) -> list[Entrant]:
        """The entrants whose own bot `typed` could mean instead. An example's name is its own."""
        if bot.is_example:
            return []
        entrants = self.with_name_or_id(typed)
        if bot.entrant is None:  # it may be about to be given to an entrant who has none
            return [entrant for entrant in entrants if self.owner(entrant).bot]
        return [e for e in entrants if bot.entrant not in (e.id, self.owner(e).id)]

    def find(self, typed: str) -> Entrant:
        found = self.meaning(typed)
        if len(found) > 1:
            choices = " or ".join(public_name(entrant.alias) for entrant in found[:4])
            raise Refusal(f"{typed} could be {described(found)}. Say which by the alias: {choices}")
        if not found:
            known = [name for e in self.entrants() for name in (e.name, e.alias)]
            raise Refusal(
                f"This league has no entrant called {typed[:100]!r}.{did_you_mean(typed, known)} "
                "`conquian entrants` lists them."
            )
        return found[0]

    def add(self, name: str, **fields: Any) -> Entrant:
        id = next(reversed(self._all), 0) + 1
        alias = new_alias(self._secret(), id, self._public_names)
        entrant = Entrant(id, person_name(name) or alias, alias, **fields)
        self._store.entrants.add(entrant)
        self._public_names.add(alias)
        return self._keep(entrant)

    def update(self, entrant: Entrant, **changes: Any) -> Entrant:
        self._store.entrants.update(entrant, **changes)
        return self._keep(replace(self._all[entrant.id], **changes))

    def enrol(self, name: str, ids: Mapping[str, str]) -> Entrant:
        """Add a person by hand. A second of one name needs an id that tells them apart."""
        name, has_ids = checked_name(name), any(ids.values())
        for entrant in self.entrants():
            if not has_ids and name_key(name) in map(name_key, (entrant.name, entrant.alias)):
                own_id = f"give them an {argument('id')} or an {argument('email')} of their own"
                advice = for_page("add an initial to their name", otherwise=own_id)
                raise Refusal(
                    f"{described([entrant])} is an entrant already. "
                    f"To add another person, {advice}."
                )
        return self.set_ids(self.add(name, listed=True), ids)

    def admit(self, name: str) -> Entrant:
        """Add a person who gave their own name. Refusing a namesake would tell who has entered."""
        return self.add(checked_name(name), listed=True)

    def set_ids(self, entrant: Entrant, ids: Mapping[str, str]) -> Entrant:
        """Set ids that nobody else has. An empty one is cleared, from the list's columns too."""
        given = {kind: value for kind, value in ids.items() if value}
        for other in self.entrants():
            for kind, value in given.items():
                if other.id != entrant.id and name_key(other.ids.get(kind, "")) == name_key(value):
                    raise Refusal(f"{value} belongs to {described([other])} already.")
        kept = {kind: value for kind, value in entrant.ids.items() if kind not in ids}
        cleared = {entrant.ids.get(kind) for kind in ids if kind not in given}
        columns = {head: "" if x in cleared else x for head, x in entrant.columns.items()}
        return self.update(entrant, ids=kept | given, columns=columns)

    def rename(self, entrant: Entrant, name: str, *, listed: bool) -> Entrant:
        """Change a name. Downloads that still use the old one will find them."""
        name = checked_name(name)
        others = (*entrant.other_names, entrant.name)
        others = tuple(other for other in dict.fromkeys(others) if other != name)
        return self.update(entrant, name=name, other_names=others, listed=listed)

    def set_alias(self, entrant: Entrant, alias: str) -> Entrant:
        """Change an alias. Only public names can clash, so a refusal reveals no entrant."""
        alias = checked_name(alias)
        taken = [other.alias for other in self._all.values() if other.id != entrant.id]
        taken += [bot.name for bot in self._store.bots.all() if bot.entrant is None]
        if alias != entrant.alias and passes_for(alias, [*taken, *examples()]):
            raise Refusal(
                f"{alias} is another bot's public name, or looks like one. Choose another alias."
            )
        self._public_names.add(name_key(alias))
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

    def join(self, name: str, members: Sequence[Entrant]) -> Entrant:
        """Put people in the team called `name`, which is made if there is none."""
        if teams := [member.name for member in members if member.is_team]:
            raise UsageError(f"{some(teams)} is a team, and only people can be members.")
        key = name_key(name)
        named = [entrant for entrant in self.entrants() if name_key(entrant.name) == key]
        # A download that gave only a team's name made it an entrant with no ids.
        named = [entrant for entrant in named if entrant.is_team] or named
        if len(named) > 1:
            raise Refusal(f"The team {name} could be {described(named)}. Rename one of them.")
        team = next(iter(named), None)
        if team is None:
            team = self.add(checked_name(name), is_team=True, listed=True)
        elif not team.is_team:
            if team.listed or team.team is not None or team.id in (m.id for m in members):
                raise UsageError(f"{team.name} is a person. Give the team's name first.")
            team = self.update(team, is_team=True, ids={})
        for member in members:
            self.update(member, team=team.id)
        return team

    def regroup(self, labels: Mapping[int, str]) -> None:
        """Put people, by id, in the teams of these names. An empty name is no team.

        A name that passes to other people is a new team, which gets nothing of the old one's.
        """
        wanted = defaultdict(list)
        for id, label in labels.items():
            wanted[name_key(label)].append(id)
        for team in self.entrants():
            if team.is_team and (listed := wanted.get(name_key(team.name))):
                old = {member.id for member in self.members(team)}
                new = set(listed) | (old - labels.keys())
                has_only_grown = bool(old) and old <= new
                if not has_only_grown and 2 * len(old & new) <= len(new) and (old or team.bot):
                    self.remove(team)
        for id in wanted.pop("", []):
            self.update(self[id], team=None)
        for ids in wanted.values():
            self.join(labels[ids[0]], [self[id] for id in ids])

    def remove(self, entrant: Entrant) -> None:
        members = tuple(sorted(self._members[entrant.id]))
        for id in members:
            self.update(self[id], team=None)
        self.update(entrant, removed=True, last_members=members)

    def forget(self, entrant: Entrant) -> None:
        """Remove an entrant for good. Only the alias stays, since games may be stored under it."""
        self.remove(entrant)
        blank = Entrant(entrant.id, entrant.alias, entrant.alias)
        personal = ("name", "team", "ids", "other_names", "keys", "columns", "entry")
        self.update(entrant, **{field: getattr(blank, field) for field in personal})

    def drop_mentions(self, team: Entrant, person: Entrant) -> None:
        """Take the name of a person who has gone out of a team's names."""
        words = set(plain_words(" ".join((person.name, *person.other_names))))

        def without(texts: Iterable[str]) -> tuple[str, ...]:
            return tuple(text for text in texts if words.isdisjoint(plain_words(text)))

        members = " & ".join(member.name for member in self.members(team))[:MAX_NAME]
        name = team.name if without([team.name]) else members or f"Team {team.alias}"
        self.update(team, name=name, other_names=without(team.other_names), keys=without(team.keys))

    def removed_called(self, typed: str) -> list[Entrant]:
        removed = [e for e in self._all.values() if e.removed and e.name != e.alias]
        key = name_key(typed.removeprefix(PUBLIC))
        return [e for e in removed if name_key(e.alias) == key] or _called(typed, removed)

    def restore(self, entrant: Entrant) -> Entrant:
        """Undo `remove`. A team gets back those of its members who have joined no other."""
        self.set_ids(entrant, {k: v for k, v in entrant.ids.items() if k in LASTING_IDS})
        for id in entrant.last_members:
            if self[id].team is None:
                self.update(self[id], team=entrant.id)
        return self.update(entrant, removed=False, last_members=())


def _by_name(people: Iterable[Entrant]) -> list[Entrant]:
    return sorted(people, key=lambda person: (plain_words(person.name), person.id))


def _called(typed: str, entrants: Iterable[Entrant]) -> list[Entrant]:
    key, words = id_key(typed), sorted(plain_words(typed))
    return [
        entrant
        for entrant in entrants
        if key in map(id_key, (entrant.name, *lasting_ids(entrant)))
        or (words and sorted(plain_words(entrant.name)) == words)
    ]


def lasting_ids(entrant: Entrant) -> list[str]:
    return [entrant.ids[kind] for kind in LASTING_IDS if kind in entrant.ids]


def public_name(alias: str) -> str:
    """What to type in a command for the one entrant or bot that has this public name."""
    return quoted(PUBLIC + alias)


def described(entrants: Iterable[Entrant]) -> str:
    """Names, each with what tells it from another that is the same."""
    names = [f"{e.name} ({', '.join([e.alias, *lasting_ids(e)[:1]])})" for e in entrants]
    if len(names) > 4:
        names[4:] = [f"{len(names) - 4} more"]
    return " or ".join(names)


def checked_name(name: str) -> str:
    if name_key(name).startswith(PUBLIC):
        raise UsageError(f"A name cannot start with {PUBLIC!r}. Choose another.")
    try:
        return check_name(name)
    except BadName as error:
        raise UsageError(error.problem) from None
