"""The notebooks that can be run, and the parameters that each declares. A notebook is a chapter's name, or a path."""

import ast
import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from tonebook.errors import InputError, suggestion
from tonebook.project import PACKAGE, ROOT

NOTEBOOKS = ROOT / "notebooks"
RECORD_TAG = "recorded"  # Marks the cells that give the recorded answer, which only the book shows.
_CORPUS_LINE = "# The corpus parameters, which every chapter shares."


class Parameter(NamedTuple):
    annotation: str
    default: Any
    meaning: str


@cache
def chapter_names() -> list[str]:
    """In the book's order."""
    return re.findall(r"file: notebooks/(\w+)", (ROOT / "_toc.yml").read_text(encoding="utf-8"))


def source_of(notebook: str) -> Path:
    if notebook in chapter_names():
        return NOTEBOOKS / f"{notebook}.py"
    if (path := Path(notebook).expanduser()).suffix.lower() not in (".ipynb", ".py"):
        raise InputError(
            f"There is no chapter {notebook!r}. {suggestion(notebook, chapter_names())} Or give an .ipynb file."
        )
    if not path.is_file():
        raise InputError(f"There is no notebook at {path}. Check the path.")
    return path


def _parsed(cell: str) -> ast.Module:
    """Without IPython's magics. A cell that is no Python even so counts as empty."""
    for text in (cell, re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", cell)):
        with suppress(SyntaxError):
            return ast.parse(text)
    return ast.parse("")


def parameters_in(cell: str) -> dict[str, Parameter]:
    """From lines of the form `name: type = literal  # meaning`. A default that is computed counts as None."""
    parameters = {}
    for node in _parsed(cell).body:
        match node:
            case ast.AnnAssign(ast.Name(name), _, value) | ast.Assign([ast.Name(name)], value) if value:
                try:
                    default = ast.literal_eval(value)
                except (ValueError, TypeError):
                    default = None
                annotation = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else type(default).__name__
                rest = cell.split("\n")[(node.end_lineno or 0) - 1].encode()[node.end_col_offset :].decode()
                parameters[name] = Parameter(annotation, default, rest.strip(" #"))
    return parameters


@cache
def _corpus_lines() -> str:
    return (
        (PACKAGE / "runner" / "corpus_parameters.py").read_text(encoding="utf-8").partition("# fmt: off\n")[2].strip()
    )


@cache
def corpus_parameters() -> dict[str, Parameter]:
    return parameters_in(_corpus_lines())


def read_notebook(notebook: str, *, with_record: bool = False) -> nbformat.NotebookNode:
    import jupytext

    try:
        document = jupytext.read(source := source_of(notebook))
    except (nbformat.reader.NotJSONError, nbformat.ValidationError, UnicodeError, AttributeError) as error:
        raise InputError(f"{source} is no notebook. Open it in JupyterLab, and save it again.") from error
    document.cells = [cell for cell in document.cells if with_record or RECORD_TAG not in tags_of(cell)]
    for cell in document.cells:
        cell.source = cell.source.replace(_CORPUS_LINE, _corpus_lines())
    return document


def tags_of(cell: nbformat.NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", ()))


class _Outline(NamedTuple):
    parameters: dict[str, Parameter]
    results_name: str
    tables: set[str]


@cache
def _outline(notebook: str, _version: object) -> _Outline:
    cells = [cell for cell in read_notebook(notebook).cells if cell.cell_type == "code"]
    declaring = next((cell.source for cell in cells if "parameters" in tags_of(cell)), "")
    names, tables = [], set[str]()
    for call in (node for cell in cells for node in ast.walk(_parsed(cell.source)) if isinstance(node, ast.Call)):
        match call.func, [*call.args, *(each.value for each in call.keywords if each.arg == "chapter")]:
            case ast.Name("start") | ast.Attribute(ast.Name(), "start"), [ast.Constant(str(name)), *_]:
                names.append(name)
            case ast.Attribute(ast.Name(), "keep"), _:
                tables |= {each.arg for each in call.keywords if each.arg}
    return _Outline(parameters_in(declaring), names[0] if names else source_of(notebook).stem, tables)


def _outlined(notebook: str) -> _Outline:
    source = source_of(notebook)
    return _outline(notebook, (source.absolute(), source.stat().st_mtime_ns))


def declared(notebook: str) -> dict[str, Parameter]:
    """The parameters in the cell that has the tag `parameters`."""
    return _outlined(notebook).parameters


def is_plain(value: Any) -> bool:
    """Whether it comes through JSON unchanged, as a value must to reach a notebook from outside."""
    try:
        return bool(json.loads(json.dumps(value)) == value)
    except (TypeError, ValueError):
        return False


def plain_defaults(notebook: str) -> dict[str, Any]:
    """Any other default, such as a tuple or an expression, is left to the notebook's own cell."""
    defaults = {name: each.default for name, each in declared(notebook).items()}
    return {name: default for name, default in defaults.items() if default is not None and is_plain(default)}


def known_parameters(chapter: str) -> dict[str, Parameter]:
    """Those whose meaning we know, in a notebook that gives this name to `start`. The rest are a reader's own."""
    return declared(chapter) if chapter in chapter_names() else corpus_parameters()


def results_name(notebook: str) -> str:
    """The name that the notebook gives to `start`, and so to its folder of results. A copy keeps its chapter's."""
    return _outlined(notebook).results_name


def tables_kept(notebook: str) -> set[str]:
    """The names that its cells give to `run.keep`."""
    return _outlined(notebook).tables
