"""The mutants of a module, from mutmut's operators, and how to bring one to life in a process."""

import gc
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

# The others reword a string, drop an argument or put None for a value, which mostly just crashes.
KINDS = {"number", "name", "keyword", "operator", "operator.unary", "assignment.augmented"}
OPERATORS = [(type_, operator) for type_, kind, operator in mutation_operators if kind in KINDS]


@dataclass(frozen=True)
class Mutant:
    path: Path
    module: cst.Module
    function: cst.FunctionDef
    line: int
    old: cst.CSTNode
    new: cst.CSTNode

    def sources(self):
        """The function's text before and after."""
        changed = self.function.deep_replace(self.old, self.new)
        return self.module.code_for_node(self.function), self.module.code_for_node(changed)

    def name(self):
        """The file, the function and the changed line: a name that outlives edits elsewhere."""
        pairs = zip(*(text.splitlines() for text in self.sources()), strict=False)
        line = next((after for before, after in pairs if before != after), "")
        return f"{self.path.stem}.{self.function.name.value}: {line.partition('  #')[0].strip()}"

    def install(self):
        """Swap the code inside the live functions, which reaches every name that they go by."""
        texts = self.module.code, self.module.deep_replace(self.old, self.new).code
        before, after = (_codes(compile(text, self.path, "exec")) for text in texts)
        name = self.function.name.value
        swaps = {x: y for x, y in zip(before, after, strict=True) if x.co_name == name and x != y}
        for function in live_functions()[str(self.path)]:
            function.__code__ = swaps.get(function.__code__, function.__code__)


def mutants_of(path):
    """Those inside the body of a function or method, apart from `raise` statements."""
    wrapper = MetadataWrapper(cst.parse_module(path.read_text("utf-8")))
    module, places = wrapper.module, wrapper.resolve(PositionProvider)
    bodies = [x.body.body if isinstance(x, cst.ClassDef) else [x] for x in module.body]
    for function in (x for body in bodies for x in body if isinstance(x, cst.FunctionDef)):
        for node in _nodes(function.body):
            for type_, operator in OPERATORS:
                for new in operator(node) if isinstance(node, type_) else ():
                    yield Mutant(path, module, function, places[node].start.line, node, new)


def _nodes(node):
    if not isinstance(node, cst.Raise | cst.Annotation):
        yield node
        for child in node.children:
            yield from _nodes(child)


def _codes(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes(inner)


@cache
def live_functions():
    """Every function in this process, by file. Call it once the package is imported."""
    found = defaultdict(list)
    for item in gc.get_objects():
        if type(item) is FunctionType:
            found[item.__code__.co_filename].append(item)
    return found
