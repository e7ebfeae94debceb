"""The list of a submission's files, checked against the limits before any is read."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

from conquian_arena.errors import Refusal, raise_limit
from conquian_arena.intake.names import some
from conquian_arena.records.units import format_size

CHUNK = 1 << 20
MANIFEST = "bot.toml"
NODE_MODULES = "node_modules"

_MAX_DEPTH = 40
_MAX_PATH = 700  # bytes; macOS allows 1,024, which must also hold the league's own path
_TOOL_FOLDERS = re.compile(
    r"\.(git|hg|svn|venv|tox|nox|idea|vs|vscode|history|hypothesis|ipynb_checkpoints)", re.I
)
_LITTER = re.compile(
    r"__macosx|__pycache__|\.\w+_cache|\.ds_store|thumbs\.db|desktop\.ini|icon\r|\.directory"
    r"|\.git(ignore|attributes|keep)|\.coverage|\._.*|\.#.*|~\$.*"
    r"|.*(~|\.py[co]|\.sw[op]|\.egg-info|[:\uf03a]zone\.identifier)",
    re.I,
)


@dataclass(frozen=True)
class File:
    """A file that is still where it was handed in."""

    size: int
    chunks: Callable[[], Iterator[bytes]]  # exactly `size` bytes in all, or Refusal

    @classmethod
    def of(cls, data: bytes) -> "File":
        return cls(len(data), lambda: iter([data]))

    def read(self) -> bytes:
        return b"".join(self.chunks())


Files = dict[str, File]  # by relative path, in NFC and with forward slashes


@dataclass
class Contents:
    """Collects a submission's files, and refuses it once it passes a limit."""

    max_bytes: int
    max_files: int
    files: Files = field(default_factory=dict)
    commands: dict[str, str] = field(default_factory=dict)  # each npm .bin link, and its target
    left_out: list[str] = field(default_factory=list)  # for a note; litter is not listed
    _bytes: int = 0

    def add(self, path: str, file: File) -> None:
        check_path(path)
        if path in self.files:
            raise Refusal(f"it holds two different files called {path}. Keep one of them.")
        self.files[path] = file
        self._bytes += file.size
        if self._bytes > self.max_bytes:
            largest = max(self.files, key=lambda path: self.files[path].size)
            raise Refusal(
                f"it is over the limit of {format_size(self.max_bytes)} unpacked ({largest} has "
                f"{self.files[largest].size:,} bytes). Remove what the bot does not need, or "
                f"{raise_limit('max_bytes')}."
            )
        self.check_count(len(self.files), "files")

    def check_count(self, count: int, things: str) -> None:
        if count > self.max_files:
            raise Refusal(
                f"it is over the limit of {self.max_files:,} {things}. Remove what the bot does "
                f"not need, or {raise_limit('max_files')}."
            )

    def skips(self, path: str, names: Container[str], *, under_manifest: bool) -> bool:
        """Whether to leave out the file or folder `path`, which holds `names`."""
        name = path.rpartition("/")[2]
        if _LITTER.fullmatch(name):
            return True
        if is_league(names):
            self.left_out.append(f"{path} (a league)")
        elif (
            _TOOL_FOLDERS.fullmatch(name)
            or "pyvenv.cfg" in names
            or "conda-meta" in names
            or (name == NODE_MODULES and not under_manifest)
        ):
            self.left_out.append(path)
        else:
            return False
        return True

    def follow(self, links: dict[str, str]) -> None:
        """Replace each of `links` with a copy of its target, a path inside the submission.

        Only files that are already listed are copied, so no link reaches what was left out.
        """
        self.check_count(len(links), "links")
        listed = dict(self.files)
        folders = folders_of(listed)
        for path, target in links.items():
            if f"/{path}".rpartition("/")[0].endswith(f"/{NODE_MODULES}/.bin"):
                # A copy would look for its modules in the wrong folder.
                self.commands[path] = target
            elif target in listed:
                self.add(path, listed[target])
            elif target in folders and not path.startswith(f"{target}/"):
                for inner, file in within(listed, target).items():
                    self.add(f"{path}/{inner}", file)
            else:
                self.left_out.append(f"{path} (a link to nothing that is kept)")
        if both := folders_of(self.files) & self.files.keys():
            raise Refusal(f"{some(both)} is both a file and a folder in it. Rename one.")


def is_litter(name: str) -> bool:
    """What a system or a tool leaves in a folder unasked."""
    return bool(_LITTER.fullmatch(name) or _TOOL_FOLDERS.fullmatch(name))


def is_league(names: Container[str]) -> bool:
    """Whether a folder that holds `names` is a league, whose secret would give the deals away."""
    return "league.toml" in names and ("league.db" in names or "secret" in names)


def relative_path(name: str) -> str:
    """`name` with forward slashes and no empty parts. Refused if it could lead outside."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if parts and (".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name)):
        raise Refusal(
            f"the path {name[:200]} leads out of the submission. "
            "Put all of the bot's files in one folder, and hand that in."
        )
    return "/".join(parts)


def check_path(path: str) -> None:
    parts = path.encode().split(b"/")
    if len(parts) > _MAX_DEPTH or len(path.encode()) > _MAX_PATH or max(map(len, parts)) > 255:
        raise Refusal(f"the path {path[:60]!r}… is too long or too deep. Shorten it.")
    if re.search(r"[\x00-\x1f\x7f]", path):
        raise Refusal(f"the path {path!r} holds a control character. Rename it.")


def link_leads_out(path: str, target: str) -> Refusal:
    return Refusal(
        f"{path} is a link that leads out of the submission, to {target[:200]}. "
        "Put a copy in its place, or remove it."
    )


def parents(path: str) -> list[str]:
    """The folders above `path`, outermost first."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def folders_of(files: Files) -> set[str]:
    return {folder for path in files for folder in parents(path)}


def within(files: Files, folder: str) -> Files:
    """The files under `folder`, by their paths from there."""
    start = f"{folder}/"
    return {path[len(start) :]: file for path, file in files.items() if path.startswith(start)}


def case_twins(files: Files) -> list[str]:
    """The paths that differ from another only in letter case."""
    counts = Counter(path.casefold() for path in files)
    return [path for path in files if counts[path.casefold()] > 1]
