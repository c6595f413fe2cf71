"""`trident brief`: works on files, with no server, no Django and no data folder."""

import json
from typing import Annotated

import typer

from briefs import block
from briefs.block.limits import FILE_TOO_LARGE

brief = typer.Typer(help="Work with briefs in files.", no_args_is_help=True)


@brief.command()
def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A UTF-8 file of briefs, or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the briefs and their problems as JSON.")] = False,
) -> None:
    """Lint a file of briefs. Exits 0 if all are valid, and 1 if not or if it holds no brief."""
    report = _report(file)
    if as_json:
        typer.echo(json.dumps(report.as_json(), indent=2))
    else:
        name = "<stdin>" if file == "-" else typer.format_filename(file)
        for problem in report.problems:
            typer.echo(f"{name}:{problem.line}: {problem.level}: {problem.message}")
        invalid = {problem.brief for problem in report.errors}
        for index, found in enumerate(report.briefs):
            counts = f"gaps: {len(found.gaps)}, fixes: {len(found.fixes)}, deferred: {len(found.out_of_scope)}"
            typer.echo(f"{'Invalid' if index in invalid else 'Valid'}: {found.title or 'untitled'} ({counts})")
    raise typer.Exit(0 if report.ok else 1)


def _report(file: str) -> block.Report:
    try:
        with open(0 if file == "-" else file, "rb", closefd=file != "-") as stream:
            data = stream.read(block.MAX_FILE_BYTES + 1)
    except OSError as error:
        return block.Report.refusal("unreadable", f"Cannot read {typer.format_filename(file)}: {error.strerror}.")
    if len(data) > block.MAX_FILE_BYTES:
        return block.Report.refusal("too_large", FILE_TOO_LARGE)
    try:
        return block.check(data.decode())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return block.Report.refusal("undecodable", "The file is not UTF-8 text. Save it as UTF-8.", line)
