"""The rulebook and a beginner's lessons, for `conquian play`."""

import re
from collections.abc import Iterator

from rich.text import Text

from conquian import Card
from conquian_arena.play.lessons import Lesson
from conquian_arena.play.rulebook import Example, goal, rulebook
from conquian_arena.terminal.cards import Painter

_MARK = re.compile(r"(\{\d\}|\[..\])")
_VERDICTS = {True: ("yes ", "green"), False: ("no  ", "red"), None: ("    ", "")}


def words(painter: Painter, text: str, style: str = "") -> Text:
    """Fills in "{0} draws [7h]" with a name and a card."""
    filled = Text(style=style)
    for index, part in enumerate(_MARK.split(text)):
        if index % 2 == 0:
            filled.append(part)
        elif part[0] == "{":
            filled.append(painter.names[int(part[1])])
        else:
            filled.append(painter.card(Card.parse(part[1:-1])))
    return filled


def lesson_text(painter: Painter, lesson: Lesson) -> list[Text]:
    bar = Text.assemble((painter.sign("│ ", "| "), "cyan"))
    text = Text.assemble((f"{lesson.title}. ", "bold cyan"), words(painter, lesson.text))
    return painter.wrap(bar, text, again=bar)


def rules_text(painter: Painter, topic: str) -> Iterator[Text]:
    """The whole rulebook, or with a `topic` that section and its examples."""
    sections = rulebook(painter.rules)
    chosen = [section for section in sections if topic and section.topic.startswith(topic)]
    if not topic:
        yield from painter.wrap(Text(), Text(goal(painter.rules)))
    for section in chosen if topic else sections:
        yield Text(section.title, "bold")
        yield from painter.wrap(Text("  "), Text(" ".join(section.paragraphs)))
        for example in section.examples if topic else ():
            lead = Text.assemble("  ", _VERDICTS[example.allowed])
            yield from painter.wrap(lead, _example(painter, example))
    if not chosen:
        topics = ", ".join(section.topic for section in sections)
        advice = f"For one part, with examples, type rules and one of: {topics}."
        yield from painter.wrap(Text(), Text(advice, "dim"))
    yield Text()


def _example(painter: Painter, example: Example) -> Text:
    rows = (
        Text(f"{label}: " if label else "")
        + Text(", ").join(painter.cards(map(Card.parse, group)) for group in groups)
        for label, groups in example.rows
    )
    return Text(". ").join([*rows, words(painter, example.caption)])
