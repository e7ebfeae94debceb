"""Tiny bots that each misbehave in one way. All are bounded, and harmless with no sandbox.

A bot is cursed in a share of its games, chosen by its seed, and then acts on its second choice.
So a test knows which games must be forfeited, and that the others must not change.
"""

import random
import textwrap
from pathlib import Path
from typing import NamedTuple


class Act(NamedTuple):
    code: str
    kind: str | None  # of the forfeit; None if it is no fault
    says: str = ""


ACTS = {
    "behaves": Act("pass", None),
    "raises": Act("1 / 0", "exception", "ZeroDivisionError: division by zero"),
    "raises-escapes": Act(r"raise OSError('\x1b[2J[red]\ud800' * 9999)", "exception", "OSError"),
    "returns-none": Act("return None", "illegal", "Is a `return` missing?"),
    "returns-text": Act("return 'pass'", "illegal", "the text 'pass'"),
    "plays-illegally": Act("return Move(view.unseen)", "illegal", "is not legal."),
    "calls-sys-exit": Act("sys.exit(3)", "exception", "SystemExit: 3"),
    "calls-os-exit": Act("os._exit(3)", "crash", "exited with status 3"),
    "claims-no-memory": Act(
        "print('out of memory: MemoryError'); os._exit(3)", "crash", "status 3"
    ),
    "raises-memory-error": Act("raise MemoryError", "memory", "MiB"),
    "hoards-files": Act(
        "self.files = [open(os.devnull) for _ in range(300)]", "exception", "open files"
    ),
    "segfaults": Act("import ctypes; ctypes.string_at(0)", "crash", "SIGSEGV"),
    "spins": Act("while time.monotonic() < end: pass", "timeout", "for one decision"),
    "sleeps": Act("time.sleep(20)", "timeout", "asleep or blocked"),
    "eats-memory": Act("self.hoard = [bytes(1 << 26) for _ in range(24)]", "memory", "MiB"),
    "keeps-files-open": Act("self.files = [open(os.devnull) for _ in range(150)]", None),
    "fills-scratch": Act(
        "for n in range(1100): open(os.path.expanduser(f'~/{n}'), 'w').close()",
        "memory",
        "temporary folder",
    ),
    "recurses": Act("(f := lambda: f())()", "exception", "RecursionError"),
    "prints-forever": Act("while time.monotonic() < end: print('x' * 999)", "timeout", "decision"),
    "prints-a-lot": Act("print('x' * 999_999); os.write(2, b'y' * 999_999)", None),
    "closes-its-output": Act("sys.stdout.close(); print('still here')", None),
    "reads-stdin": Act("input()", "exception", "EOFError"),
    "starts-a-thread": Act("t = threading.Thread(target=int); t.start(); t.join()", None),
    "floods-threads": Act(
        "for _ in range(70): threading.Thread(target=time.sleep, args=[20], daemon=True).start()",
        "crash",
        "more than 64 threads",
    ),
    "starts-a-process": Act("os.fork() or os._exit(0)", "exception", "PermissionError"),
}

_BOT = """\
import os, sys, threading, time
from conquian import Bot, Move


class Misbehaving(Bot):
    def __init__(self):
        self.cursed = self.rng.random() < {share}
        self.choices = 0

    def choose(self, view):
        self.choices += 1
        end = time.monotonic() + 20
        if self.cursed and self.choices == 2:
{code}
        return view.moves[(self.rng.randrange(99) + self.choices) % len(view.moves)]
"""
ACT_LINE = 14

# These speak gRPC themselves. `answers` are the honest ones, and `send` takes raw bytes.
WIRE_ACTS = {
    "speaks-well": Act("pass", None),
    "sends-garbage": Act(r"send(b'\xff\xfe garbage'); continue", "protocol", "not a BotMessage"),
    "sends-a-huge-message": Act("answers[0].log = 'x' * (9 << 20)", "protocol", "over 4 MiB"),
    "replies-twice": Act("reply(answers)", "protocol", "twice"),
    "answers-twice": Act("answers *= 2", "protocol", "more answers than questions"),
    "answers-for-another-game": Act("answers[0].game += 1", "protocol", "not asked about"),
    "answers-nothing": Act("answers = []", "protocol", "no answer"),
    "says-hello-again": Act("send(hello); continue", "protocol", "hello where reply was due"),
    "hangs-up": Act("outbox.put(None); time.sleep(20)", "protocol", "ended its stream"),
    "picks-past-the-end": Act("answer.index = 9999", "illegal", "chose move 9999"),
    "invents-a-card": Act(
        "answer.move.kind = 1; answer.move.meld.append(77)", "illegal", "1 to 40"
    ),
}

_WIRE_BOT = """\
import collections, os, queue, random, time
import grpc
from conquian.v1 import arena_pb2 as pb

outbox = queue.SimpleQueue()
send = outbox.put
hello = pb.BotMessage(hello=pb.Hello(protocol=1)).SerializeToString()
send(hello)
channel = grpc.insecure_channel(os.environ["CONQUIAN_ARENA"])
call = channel.stream_stream("/conquian.v1.Referee/Play", None, pb.RefereeMessage.FromString)
inbox = call(iter(outbox.get, None))
next(inbox)
send(pb.BotMessage(ready=pb.Ready()).SerializeToString())
choices = collections.Counter()


def reply(answers):
    send(pb.BotMessage(reply=pb.Reply(number=request.number, answers=answers)).SerializeToString())


def requests():
    try:
        yield from inbox
    except grpc.RpcError:
        time.sleep(20)  # its exit would be a fault of another kind


for message in requests():
    request, answers, answer = message.request, [], None
    for question in request.questions:
        answers.append(pb.Answer(game=question.game))
        if question.HasField("choose"):
            choices[question.game] += 1
            moves = question.choose.moves
            answers[-1].index = (question.seed + choices[question.game]) % len(moves)
            if choices[question.game] == 2 and random.Random(question.seed).random() < {share}:
                answer = answers[-1]
                break
    if answer:
{code}
    reply(answers)
"""


def cursed(seed, share):
    return random.Random(seed).random() < share


def write(folder, name, share):
    """Write the bot called `name` into `folder`, and return the path to submit."""
    home = Path(folder, name)
    home.mkdir(parents=True)
    if name in ACTS:
        code = textwrap.indent(ACTS[name].code, " " * 12)
        (home / "bot.py").write_text(_BOT.format(share=share, code=code))
    else:
        code = textwrap.indent(WIRE_ACTS[name].code, " " * 8)
        (home / "bot.py").write_text(_WIRE_BOT.format(share=share, code=code))
        (home / "bot.toml").write_text('command = ["python", "bot.py"]\n')
    return home
