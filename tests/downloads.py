"""Hand-ins, class lists and downloads, made as the course sites make them."""

import csv
import io
import json
import re
import zipfile
from datetime import datetime, timedelta
from typing import NamedTuple

import yaml

BOT = """\
from conquian import Bot

class Mine(Bot):
    def choose(self, view):
        return max(view.moves, key=lambda move: len(move.meld))
"""


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def as_zip(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(*cells):
    """A heading, and then these cells of code."""
    code = [{"cell_type": "code", "source": c.splitlines(True), "outputs": []} for c in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Bot"}, *code]})


LAYOUTS = ("moodle", "canvas", "blackboard", "brightspace", "gradescope", "github", "folders")


class Student(NamedTuple):
    number: int
    first: str
    last: str

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def sid(self):
        return f"0{7100 + self.number}"

    @property
    def email(self):
        return f"s{self.number}@example.edu"

    @property
    def login(self):
        return f"code-{self.number}x" if self.number % 2 else f"user{self.number}"


class HandIn(NamedTuple):
    student: Student
    files: dict
    partners: tuple = ()  # only Gradescope names them
    late: bool = False


def students(count):
    firsts = ["Zoë", "José María", "Wei", "Aoife", "Łukasz", "Fatima", "Søren", "Priya"]
    lasts = ["Pérez", "O'Neill", "van der Berg", "Nguyễn", "Smith-Jones", "Müller", "Okoro", "李"]
    return [Student(n, firsts[n % 8], lasts[(n + n // 8) % 8]) for n in range(count)]


def class_list(layout, people):
    """As that site, or a German Excel, saves it."""
    text = io.StringIO()
    write = csv.writer(text, delimiter=";" if layout == "folders" else ",").writerows
    if layout == "moodle":
        write([["First name", "Last name", "ID number", "Email address", "Groups"]])
        write([p.first, p.last, p.sid, p.email, "Tuesday"] for p in people)
    elif layout == "canvas":
        write([["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (12)"]])
        write([["    Points Possible", "", "", "", "", "10.00"]])
        write([f"{p.last}, {p.first}", 311200 + p.number, p.sid, p.email, "A", ""] for p in people)
        write([["Student, Test", 999, "", "4f2a", "A", ""]])
    elif layout == "blackboard":
        write([["Last Name", "First Name", "Username", "Student ID", "Availability"]])
        write([p.last, p.first, p.login, p.sid, "Yes"] for p in people)
    elif layout == "brightspace":
        write([["OrgDefinedId", "Username", "Last Name", "First Name", "End-of-Line Indicator"]])
        write([f"#{p.sid}", f"#{p.login}", p.last, p.first, "#"] for p in people)
    elif layout == "gradescope":
        write([["Name", "SID", "Email", "Role"]])
        write([p.name, p.sid, p.email, "Student"] for p in people)
        write([["Tess Tutor", "", "tutor@example.edu", "TA"]])
    elif layout == "github":
        write([["identifier", "github_username", "github_id", "name"]])
        write([p.name, p.login, 5000 + p.number, ""] for p in people)
    else:
        write([["Kurs 101", "", ""], [], ["Name", "Vorname", "Matrikelnummer"]])
        write([p.last, p.first, p.sid] for p in people)
    return text.getvalue().encode("utf-16" if layout == "folders" else "utf-8-sig")


def download(layout, week, hand_ins):
    """The files of one week's download. Every number that a site changes weekly is changed."""
    files, index = {}, {}
    for order, (student, own, partners, late) in enumerate(hand_ins):
        weekly = 1000 * week + 97 * order % 1000
        time = datetime(2026, 3, 1, 12, order % 60) + timedelta(weeks=week)
        for count, (name, content) in enumerate(own.items()):
            if layout == "moodle":
                path = f"{student.name}_{weekly}_assignsubmission_file{'/_'[week % 2]}{name}"
            elif layout == "canvas":
                who = re.sub(r"\W", "", student.last + student.first).lower() + "_LATE" * late
                name = name.replace(".", f"-{week - 1}.") if week > 1 else name
                path = f"{who}_{311200 + student.number}_9{weekly}{count}_{name}"
            elif layout == "blackboard":
                attempt = f"HW_{week}_{student.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
                files[f"{attempt}.txt"] = f"Name: {student.name} ({student.login})\nAssignment: HW"
                path = f"{attempt}_{name}"
            elif layout == "brightspace":
                who = f"{397060 + student.number}-255736{week} - {student.name}"
                path = f"{who} - {time:%b %d, %Y %I%M %p}{('/', ' - ')[week % 2]}{name}"
            elif layout == "gradescope":
                path = f"assignment_{week}_export/submission_28{weekly}/{name}"
            elif layout == "github":
                path = f"week-{week}-submissions/week-{week}-{student.login}/{name}"
            else:
                path = f"{student.name}/{name}"
            files[path] = content
        index[f"submission_28{weekly}"] = {
            ":submitters": [
                {":name": p.name, ":sid": p.sid, ":email": p.email} for p in (student, *partners)
            ],
            ":created_at": time,
        }
    if layout == "gradescope":
        files[f"assignment_{week}_export/submission_metadata.yml"] = yaml.safe_dump(index)
    return files


def saved(path, files):
    """As a zip or a folder, by the name."""
    if path.suffix != ".zip":
        return write_files(path, files)
    path.write_bytes(as_zip(files))
    return path
