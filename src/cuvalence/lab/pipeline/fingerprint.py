"""A hash of a script and of exactly those parts of the library that it can reach.

Snakemake watches a rule's parameters but not the modules that its script imports, so each rule
passes this hash as a parameter. The hash follows names from one top-level function, class or
constant to the next, by reading the source; nothing is imported. Comments, docstrings, formatting,
file dates and the folder's location do not count. Nor do data files, other packages, or code that
is only named in a string: a rule lists such files as inputs.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[2]
# Every result has a method that imports this module, but no rule calls that method.
NOT_FOLLOWED = "cuvalence.exports.signals"


@dataclass(frozen=True)
class _Module:
    definitions: dict[str, list[ast.stmt]]  # by the name that they bind
    imports: dict[str, set[str]]  # from a name in this module to the dotted names it stands for
    effects: list[ast.stmt]  # the other top-level statements, which run on any import


def fingerprint(*scripts: str | Path, package: Path = PACKAGE) -> str:
    """Of the Python files `scripts`, and of what they use from the package in that folder."""
    reached: set[str] = set()
    followed: set[str] = set()
    waiting: list[str] = []

    def take(module: _Module, name: str, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            reached.add(f"{name} {_canonical(statement)}")
            for used in _names_used(statement):
                waiting.extend(_meanings(module, name, used))

    for script in scripts:
        module = _parse(Path(script).read_bytes())
        take(module, "", _everything(module))
    while waiting:
        if (dotted := waiting.pop()) in followed or dotted.startswith(NOT_FOLLOWED):
            continue
        followed.add(dotted)
        if found := _locate(dotted, package):
            name, module, member = found
            take(module, name, module.effects + _definitions(module, member))
            waiting.extend(_meanings(module, name, member))
    return hashlib.sha256("\n".join(sorted(reached | followed)).encode()).hexdigest()[:16]


def _locate(dotted: str, package: Path) -> tuple[str, _Module, str] | None:
    """Split a dotted name into its module and the rest. None if it is another package's."""
    parts = dotted.split(".")
    for length in range(len(parts) if parts[0] == package.name else 0, 0, -1):
        stem = package.joinpath(*parts[1:length])
        for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            # Compared by name, since `Forest.py` also "exists" where case is ignored.
            if path.is_file() and stem.name in {entry.stem for entry in stem.parent.iterdir()}:
                return ".".join(parts[:length]), _parse(path.read_bytes()), ".".join(parts[length:])
    return None


def _definitions(module: _Module, member: str) -> list[ast.stmt]:
    """Those behind `member`; all of them if the module itself is used, or the name is dynamic."""
    first = member.partition(".")[0]
    if first in module.definitions or first in module.imports:
        return module.definitions.get(first, [])
    return _everything(module)


def _everything(module: _Module) -> list[ast.stmt]:
    return [*module.effects, *(node for nodes in module.definitions.values() for node in nodes)]


def _meanings(module: _Module, module_name: str, used: str) -> list[str]:
    """The dotted names that `used` may stand for in this module."""
    first, dot, rest = used.partition(".")
    meanings = [f"{origin}{dot}{rest}" for origin in module.imports.get(first, ())]
    if module_name and first in module.definitions:
        meanings.append(f"{module_name}.{first}")
    return meanings


@cache
def _parse(source: bytes) -> _Module:
    tree = ast.parse(source)
    module = _Module(defaultdict(list), defaultdict(set), [])
    for node in ast.walk(tree):  # imports inside functions count too
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                module.imports[alias.asname or alias.name].add(f"{node.module}.{alias.name}")
        elif isinstance(node, ast.Import):
            for alias in node.names:
                origin = alias.name if alias.asname else alias.name.partition(".")[0]
                module.imports[alias.asname or origin].add(origin)
    for statement in tree.body:
        names = _names_bound(statement)
        for name in names:
            module.definitions[name].append(statement)
        if not (names or isinstance(statement, ast.Import | ast.ImportFrom) or _is_doc(statement)):
            module.effects.append(statement)
    return module


def _names_bound(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
            return [name]
        case ast.Assign(targets=[ast.Tuple(elts=targets)]):
            return [target.id for target in targets if isinstance(target, ast.Name)]
    return []


def _names_used(node: ast.AST) -> Iterator[str]:
    """Each name with the attributes that follow it, as in `storage.read`."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield ".".join([node.id, *attributes])
    for child in ast.iter_child_nodes(node):
        yield from _names_used(child)


def _canonical(node: Any) -> str:
    """Like `ast.dump`, without docstrings and the empty parts that differ between Pythons."""
    if isinstance(node, list):
        return ",".join(_canonical(item) for item in node if not _is_doc(item))
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.JoinedStr):
        return f"f({_canonical([part for part in node.values if vars(part)['value'] != ''])})"
    parts = [
        f"{name}={_canonical(value)}"
        for name, value in ast.iter_fields(node)
        if value is not None and value != []
    ]
    return f"{type(node).__name__}({';'.join(parts)})"


def _is_doc(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
