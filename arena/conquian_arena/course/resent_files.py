"""Gives files back the names that they had before a course site or a browser numbered them."""

import re
from collections import Counter

from conquian_arena.intake.contents import Files
from conquian_arena.intake.names import some

_BROWSERS = r" ?\(\d{1,3}\)"
_CANVAS = rf"{_BROWSERS}|-\d{{1,3}}|-[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}"
_CODE = (".py", ".ipynb", ".toml", ".js", ".mjs", ".sh")
_MOST_SEARCHED = 2_000_000  # bytes of one file


def restore_names(files: Files, notes: list[str], *, numbered: bool) -> Files:
    """`helpers (1).py` becomes `helpers.py`, and so does `helpers-1.py` if the site `numbered` it.

    A name stays if the code mentions it, or if another file would get the same one.
    """
    mark = re.compile(rf"(?:{_CANVAS if numbered else _BROWSERS})(?=(?:\.tar)?\.\w+$)")
    marked = [path for path in files if "/" not in path and mark.search(path)]
    if not marked:
        return files
    code = [f for p, f in files.items() if p.lower().endswith(_CODE) and f.size <= _MOST_SEARCHED]
    texts = [file.read() for file in code]

    def original(name: str) -> str:
        while mark.search(name) and not any(name.encode() in text for text in texts):
            name = mark.sub("", name)
        return name

    wanted = {path: original(path) for path in marked}
    counts = Counter(wanted.get(path, path) for path in files)
    renamed = {path: name for path, name in wanted.items() if name != path and counts[name] == 1}
    if renamed and len(files) > 1:
        notes.append(f"Read {some(f'{old} as {new}' for old, new in renamed.items())}.")
    return {renamed.get(path, path): file for path, file in files.items()}
