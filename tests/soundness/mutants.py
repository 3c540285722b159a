"""The functions under test, their mutants, and how to swap either into a running process."""

import ast
import gc
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

ROOT = Path(__file__).parents[2]
FOLDERS = "inputs", "exact", "binomial", "scores", "enumeration"
TARGETS = [path for x in FOLDERS for path in sorted(ROOT.glob(f"certcp/{x}/[!_]*.py"))]
TARGETS.append(ROOT / "certcp/checker.py")
KINDS = {"number", "name", "keyword", "operator", "operator.unary", "assignment.augmented"}
"""mutmut's others reword a string, drop an argument or put None for a value: mostly a crash."""


def digest(*parts):
    return hashlib.blake2s(repr(parts).encode(), digest_size=5).hexdigest()


@dataclass(frozen=True, eq=False)
class Function:
    path: Path
    name: str
    node: ast.FunctionDef
    before: str
    text: str
    after: str
    key: str
    """The same in every checkout, until the function's own text changes."""

    def place(self, statement):
        return f"{self.key} {statement.lineno - self.node.lineno}"

    def edits(self):
        """mutmut's changes to the body, as (start, stop, new text), apart from any `raise`."""
        import libcst as cst  # Slow to load, and needed only for a function not seen before.
        from mutmut.mutation.mutators import mutation_operators

        head = "if True:\n" * self.text.startswith(" ")
        wrapper = cst.MetadataWrapper(cst.parse_module(head + self.text))
        spans = wrapper.resolve(cst.metadata.WhitespaceInclusivePositionProvider)
        lines = ["", *(head + self.text).splitlines(keepends=True)]
        operators = [(type_, make) for type_, kind, make in mutation_operators if kind in KINDS]

        def offset(at):
            return sum(map(len, lines[: at.line])) + at.column - len(head)

        def walk(node):
            for type_, make in operators:
                for new in make(node) if isinstance(node, type_) else ():
                    span = spans[node]
                    yield offset(span.start), offset(span.end), wrapper.module.code_for_node(new)
            for child in node.children:
                if not isinstance(child, cst.Raise | cst.Annotation):
                    yield from walk(child)

        [top] = wrapper.module.body
        return list(walk((top.body.body[0] if head else top).body))


@cache
def functions_of(path):
    source = path.read_text("utf-8")
    lines, found = source.splitlines(keepends=True), []
    for top in ast.parse(source).body:
        owner, body = (f"{top.name}.", top.body) if isinstance(top, ast.ClassDef) else ("", [top])
        for node in (x for x in body if isinstance(x, ast.FunctionDef)):
            name, first, last = owner + node.name, node.lineno - 1, node.end_lineno
            texts = ["".join(x) for x in (lines[:first], lines[first:last], lines[last:])]
            found.append(
                Function(path, name, node, *texts, f"{path.stem} {digest(name, texts[1])}")
            )
    return found


@dataclass(frozen=True, eq=False)
class Mutant:
    function: Function
    text: str
    key: str
    name: str
    """The function and the changed line."""
    place: str
    """The statement that a test must reach to meet it."""
    note: str

    def install(self):
        function = self.function
        _swap(function.path, function.before + self.text + function.after, [function])


def mutants_of(function, edits):
    seen, old = Counter(), function.text
    statements = [x for x in ast.walk(function.node) if isinstance(x, ast.stmt)]
    for start, stop, new in edits:
        text = old[:start] + new + old[stop:]
        pairs = enumerate(zip(*(map(str.strip, x.splitlines()) for x in (old, text)), strict=True))
        row, was, now = next(((i, x, y) for i, (x, y) in pairs if x != y), (0, "", ""))
        if not now:
            continue  # Adding 1 does not change a large float.
        line = function.node.lineno + row
        column = [*map(str.__eq__, was, now), False].index(False)
        statement = [x for x in statements if x.lineno <= line <= x.end_lineno][-1]
        name = f"{function.name}: {now.partition('  #')[0]}"
        seen[name] += 1
        name += f" #{seen[name]}" * (seen[name] > 1)
        note = f"{line}, was: {was[max(column - 8, 0) : column + 8].strip()}"
        key = digest(function.key, start, stop, new)
        yield Mutant(function, text, key, name, function.place(statement), note)


def install_counters():
    """Make every statement of the targets count its runs, by place, in the Counter returned."""
    counts = Counter()
    for path in TARGETS:
        tree = ast.parse(path.read_text("utf-8"))
        functions = {function.node.lineno: function for function in functions_of(path)}
        for top in ast.walk(tree):
            if isinstance(top, ast.FunctionDef) and top.lineno in functions:
                blocks = [x for node in ast.walk(top) for _, x in ast.iter_fields(node)]
                for block in blocks:
                    if isinstance(block, list) and block and isinstance(block[0], ast.stmt):
                        places = map(functions[top.lineno].place, block)
                        probes = [ast.parse(f"__runs__[{x!r}] += 1").body[0] for x in places]
                        block[:] = [x for pair in zip(probes, block, strict=True) for x in pair]
        _swap(path, tree, functions.values())
        for function in live_functions()[str(path)]:
            function.__globals__["__runs__"] = counts
    return counts


def _swap(path, source, functions):
    """Change the code inside the live functions, which reaches every name that they go by."""
    names = {function.name for function in functions}
    outer = [compile(source, path, "exec")]
    codes = {}
    for code in outer:
        outer.extend(x for x in code.co_consts if isinstance(x, CodeType))
        if code.co_qualname in names:
            codes[code.co_qualname, code.co_firstlineno] = code
    for function in live_functions()[str(path)]:
        code = function.__code__
        function.__code__ = codes.get((code.co_qualname, code.co_firstlineno), code)


@cache
def live_functions():
    """Every function in this process, by file. Call it once the targets are imported."""
    found = defaultdict(list)
    for item in gc.get_objects():
        if type(item) is FunctionType:
            found[item.__code__.co_filename].append(item)
    return found
