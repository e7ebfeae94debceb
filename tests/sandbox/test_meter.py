"""A kernel that gives less in /proc/PID/status, as gVisor does, turns no guard off."""

import io
import os
import re
import sys

import pytest

from conquian_arena.errors import MachineFault
from conquian_arena.sandbox import usage

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def hide(fields, monkeypatch):
    def without_them(path, *arguments, **options):
        with open(path, *arguments, **options) as file:
            data = re.sub(rf"\n({fields}):.*".encode(), b"", file.read())
        stream = io.BytesIO(data)
        stream.readall = stream.read
        return stream

    monkeypatch.setattr(usage, "open", without_them, raising=False)


def test_without_the_finer_fields_all_resident_memory_counts(monkeypatch):
    hide("RssAnon|VmPTE|VmSwap", monkeypatch)
    size = usage.Meter(os.getpid()).size()
    assert size.threads >= 1 and size.used >= size.resident > 1 << 20


@pytest.mark.parametrize("field", ["VmRSS", "VmData", "Threads"])
def test_without_a_needed_field_the_machine_is_at_fault(field, monkeypatch):
    hide(field, monkeypatch)
    with pytest.raises(MachineFault, match=f"lacks {field}"):
        usage.Meter(os.getpid())
