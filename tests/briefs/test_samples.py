"""The sample briefs, and the command that checks them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from briefs.block import MAX_FILE_BYTES, check
from briefs.commands import brief

SAMPLES = Path(__file__).parent / "samples"
SAVED = {
    "as it is": str,
    "CRLF": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\r\n", "\n").replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "double spaces": lambda text: text.replace(" ", "  "),
    "tabs": lambda text: text.replace(" ", "\t"),
    "trailing spaces": lambda text: text.replace("\r\n", "\n").replace("\n", " \t\n"),
    "upper case": str.upper,
    "lower case": str.lower,
    "title case": str.title,
}


def sample(name):
    return (SAMPLES / name).read_bytes().decode()


def items(contract):
    everything = contract.gaps + contract.fixes + contract.out_of_scope
    return [(item.id, " ".join(item.text.lower().split()), *getattr(item, "gaps", ())) for item in everything]


@pytest.fixture(params=SAVED)
def read(request):
    return lambda name: check(SAVED[request.param](sample(name)))


def test_the_samples_of_one_brief_agree(read):
    for name in ["clean.md", "headings.md", "bold-bullets.md", "commit-message.txt", "windows.md", "label-in-code.md"]:
        report = read(name)
        assert report.problems == []
        [contract] = report.briefs
        assert contract.title.lower().split() == ["round", "invoice", "totals", "once"]
        assert items(contract) == [
            ("G1", "long invoices drift by a cent or more."),
            ("G2", "yen amounts get two decimals."),
            ("G3", "credit notes repeat the same logic."),
            ("F1", "round once, after tax.", "G1"),
            ("F2", "use each currency's own minor unit.", "G2"),
            ("O1", "credit notes.", "G3"),
        ]


def test_five_lines_are_enough(read):
    report = read("five-lines.txt")
    assert report.problems == []
    assert items(report.briefs[0]) == [
        ("G1", "long invoices drift by a cent or more."),
        ("F1", "round once, after tax.", "G1"),
    ]


def test_a_file_may_hold_two_briefs(read):
    report = read("two-briefs.md")
    assert report.ok
    assert [contract.title.lower().split()[1] for contract in report.briefs] == ["invoice", "credit"]


def test_each_faulty_sample_gives_its_errors(read):
    def errors(name):
        return [(error.code, error.line, error.part, error.item, error.gap) for error in read(name).errors]

    assert errors("missing-part.md")[-1] == ("missing_part", 14, "out_of_scope", None, None)
    assert '"none" is an accepted answer' in read("missing-part.md").errors[-1].message
    assert errors("template-left-in.md") == [("placeholder", 5, "current", None, None)]
    assert errors("gap-forgotten.md") == [("uncovered_gap", 10, "gaps", "G3", "G3")]
    assert errors("unknown-gap.md") == [("unknown_gap", 14, "fixes", "F2", "G7")]


def test_code_citations_and_background_are_kept():
    assert check(sample("label-in-code.md")).briefs[0].current.endswith("them.\n\n```\nGAP: 0.01\nFIXES: 3\n```")
    [contract] = check(sample("bold-bullets.md")).briefs
    assert contract.background == "Some background first, which is kept as context."
    assert contract.spec.startswith("§ 4.2: Totals are rounded")


def test_the_command_names_the_file_and_line_of_each_problem():
    result = CliRunner().invoke(brief, [str(SAMPLES / "unknown-gap.md")])
    assert result.exit_code == 1
    assert "unknown-gap.md:14: error: F2 names G7, but there is no G7." in result.output


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("unreadable", lambda path: None),
        ("unreadable", Path.mkdir),
        ("no_brief", Path.touch),
        ("undecodable", lambda path: path.write_bytes("SPEC: café".encode("utf-16"))),
        ("too_large", lambda path: path.write_bytes(b"x" * (MAX_FILE_BYTES + 1))),
    ],
)
def test_the_command_refuses_a_bad_file_in_json_too(tmp_path, code, make):
    make(tmp_path / "brief")
    result = CliRunner().invoke(brief, [str(tmp_path / "brief"), "--json"])
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["ok"], answer["briefs"]) == (1, False, [])
    assert [problem["code"] for problem in answer["problems"]] == [code]


def test_the_command_reads_standard_input_without_django_or_a_data_folder(tmp_path):
    result = subprocess.run(
        [
            sys.executable,
            "-X",
            "importtime",
            "-c",
            "from trident.cli import main; main()",
            "brief",
            "check",
            "-",
            "--json",
        ],
        input=(SAMPLES / "windows.md").read_bytes(),
        capture_output=True,
        env={**os.environ, "TRIDENT_HOME": str(tmp_path / "home")},
        check=True,
    )
    answer = json.loads(result.stdout)
    assert (answer["ok"], answer["problems"]) == (True, [])
    assert answer["briefs"][0]["out_of_scope"] == [{"id": "O1", "text": "Credit notes.", "gaps": ["G3"]}]
    assert b" django" not in result.stderr
    assert not (tmp_path / "home").exists()
