"""Code that is left unwritten, and errors that are silenced instead of fixed."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from trident.risks.diff import Diff, File, Side
from trident.risks.flag import Place, place
from trident.risks.suites import lines_of_tests

Function = ast.FunctionDef | ast.AsyncFunctionDef

SILENCER = re.compile(
    r"(?i:\bnoqa\b|\bnolint\b)|(?:type|pyright|ty): ?ignore|mypy: ?(?:ignore|disable|allow)|pylint: ?(?:disable|skip)"
    r"|#\s?nosec\b|(?:es|ox|ts|style)lint[-:]disable|(?:biome|deno-lint)-ignore|@ts-(?:ignore|nocheck|expect-error)"
    r"|lint:(?:file-)?ignore|rubocop:(?:disable|todo)|shellcheck disable|@phpstan-ignore|swiftlint:disable"
    r"|(?P<code>#!?\[(?:allow|expect)\(|@Suppress(?:Warnings)?\(|#pragma (?:warning disable|\w+ diagnostic ignored)"
    r"|@(?:typing\.)?no_type_check)"
)
UNWRITTEN = re.compile(
    r"""\b(?:todo|unimplemented)!\(|\bTODO\(|NotImplementedException\(\)"""
    r"""|(?:Error|Exception|panic!?|errors\.New)\(["'`](?i:todo|unimplemented"""
    r"|not (?:yet )?implemented(?: yet)?\W{1,2}\))"
)
EXCUSE = re.compile(
    r"(?:TODO|FIXME)\W{1,3}(?:implement(?: (?:this|me|it|later)\b|\W*$)|fill (?:this )?in|stub|placeholder)"
    r"|^\W*(?:stub|placeholder)(?: implementation| for now|\W*$)|in a real (?:implementation|app)"
    r"|\.\.\. ?\(?(?:the )?(?:rest of (?:the )?(?:code|file|function)|existing code)",
    re.IGNORECASE,
)
TO_DO = re.compile(r"\b(?:TODO|FIXME)\b")
EMPTY_RESULT = re.compile(
    r"(?:return(?: (?:null|nil|None|undefined|0|\"\"|\[ \]|\{ \}|[tT]rue|[fF]alse))?(?: ;)?|pass)\Z"
)
EMPTY_PYTHON = re.compile(r"\bNotImplementedError\b|(?:^|[ \t:])(?:pass|\.\.\.)[ \t]*+(?:#|$)")
ABSTRACT = re.compile(r"ABC|Protocol|Base|Abstract|Mixin|Interface")


def silenced(diff: Diff) -> Iterator[Place]:
    """One that moves, or whose line is edited, was there before."""
    moved = Counter(line.strip() for file in diff for line in file.old.changed.values())
    for file in diff:
        added = _silencers(file.new)
        spare = Counter(_silencers(file.old).values()) if added else Counter[str]()
        for line, word in added.items():
            spare[word] -= 1
            # In a test, this one asserts that a type is refused.
            asserts = file.is_test and word == "@ts-expect-error"
            if spare[word] < 0 and not asserts and not moved[file.new.changed[line].strip()]:
                yield place(file.path, line, word.strip("#![(@ "))


def _silencers(side: Side) -> dict[int, str]:
    found = {}
    for line, text in side.changed.items() if side.language else ():
        if match := SILENCER.search(text):
            if match["code"] and text.lstrip().startswith(match[0]):
                if line in side.source.words:
                    found[line] = match[0]
            elif match[0] in side.source.comments.get(line, ""):
                found[line] = match[0]
    return found


def placeholders(diff: Diff) -> Iterator[Place]:
    moved = {line.strip() for file in diff for line in file.old.changed.values()}
    for file in diff:
        if not file.is_product or file.path.endswith((".pyi", ".d.ts")):
            continue
        of_tests = lines_of_tests(file.new)
        for line, text in file.new.changed.items():
            if line not in of_tests and text.strip() not in moved and _is_placeholder(file.new, line, text):
                yield place(file.path, line)
        if file.new.language == "python" and any(file.added(EMPTY_PYTHON)):
            yield from _empty_functions(file)


def _is_placeholder(side: Side, line: int, text: str) -> bool:
    if found := UNWRITTEN.search(text):
        return re.split(r"\W", found[0])[0] in side.source.code(line)
    if not (TO_DO.search(text) or EXCUSE.search(text.rpartition("#")[2].rpartition("//")[2])):
        return False
    source = side.source
    comment = source.comments.get(line, "")
    if not comment or EXCUSE.search(comment):
        return bool(comment)
    # Any other reminder counts when it is all that a function has.
    before, own, after = source.code(line - 1), source.code(line), source.code(line + 1)
    opens = before.endswith(("{", ":")) and bool(re.search(r"\b(?:def|function|func|fn)\b|=>", before))
    return opens and bool(EMPTY_RESULT.match(own or after) or (not own and after[:1] == "}"))


def _empty_functions(file: File) -> Iterator[Place]:
    before = {(owner and owner.name, node.name): _is_empty(node) for owner, node in file.old.source.functions()}
    classes = [node for node in getattr(file.new.source.tree, "body", []) if isinstance(node, ast.ClassDef)]
    extended = {base.id for node in classes for base in node.bases if isinstance(base, ast.Name)}
    for owner, node in file.new.source.functions():
        was_empty = before.get((owner and owner.name, node.name))
        marks = {ast.unparse(each).rpartition(".")[2] for each in node.decorator_list} - {"staticmethod", "classmethod"}
        if not _is_empty(node) or was_empty or marks:
            continue
        if owner and was_empty is None:
            # A new method may be a hook, or one that subclasses supply.
            is_a_base = owner.bases or owner.keywords or owner.name in extended or ABSTRACT.search(owner.name)
            if is_a_base or not isinstance(node.body[-1], ast.Raise):
                continue
        yield place(file.path, node.body[-1].lineno, node.name)


def _is_empty(node: Function) -> bool:
    match node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body:
        case [ast.Pass()]:
            return True
        case [ast.Expr(ast.Constant(value))]:
            return value is ...
        case [ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError")))]:
            return True
    return False
