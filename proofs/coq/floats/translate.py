"""Translates the float kernel's Python into Coq, one rounding for each operation.

python -m proofs.coq.floats.translate rewrites Kernel.v, and a test fails if that file is stale.
"""

import ast
import inspect
import re
from pathlib import Path

from certcp.binomial.float_tails import gap_below_mean
from certcp.exact import floats

TARGET = Path(__file__).with_name("Kernel.v")
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
CONSTANTS = ("U", "LN2")
EXP_CLAIM = re.compile(r"relative error of \((\d+) \|x\| \+ (\d+)\) U, for \|x\| <= 2\*\*(\d+)")
HEADER = """\
(** Written by `python -m proofs.coq.floats.translate` from certcp's Python. Do not edit. *)

From Coq Require Import Reals.
From Flocq Require Import Core.
Local Open Scope R_scope.

(** Rounding to the nearest binary64 number, ties to even, with gradual underflow. *)
Definition rnd : R -> R := round radix2 (FLT_exp (-1074) 53) ZnearestE."""


def exactly(value: float) -> str:
    top, bottom = float(value).as_integer_ratio()
    return str(top) if bottom == 1 else f"({top} / {bottom})"


def term(node: ast.expr) -> str:
    match node:
        case ast.Constant(value):
            return exactly(value)
        case ast.BinOp(ast.Constant(top), ast.Div(), ast.Constant(bottom)):
            return exactly(top / bottom)  # The very float that Python uses.
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            return f"rnd ({term(left)} {OPERATORS[type(operator)]} {term(right)})"
        case ast.Name(name):
            return name
        case ast.Tuple(items):
            return f"({', '.join(map(term, items))})"
        case ast.Call(ast.Attribute(ast.Name("ops"), "floor"), [argument], []):
            return f"IZR (Zfloor ({term(argument)}))"
        case ast.Call(ast.Name("halves"), [argument], []):
            return f"halves ({term(argument)})"
    raise ValueError(f"no translation of {ast.unparse(node)}")


def statements(function) -> list[ast.stmt]:
    """Its body, without the docstring."""
    return ast.parse(inspect.getsource(function)).body[0].body[1:]


def definition(heading: str, body: list[ast.stmt]) -> str:
    lines = [f"Definition {heading} :="]
    for statement in body:
        match statement:
            case ast.Assign([target], value):
                pattern = "'" * isinstance(target, ast.Tuple) + term(target)
                lines.append(f"  let {pattern} := {term(value)} in")
            case ast.Return(value):
                lines.append(f"  {term(value)}.")
            case _:
                raise ValueError(f"no translation of {ast.unparse(statement)}")
    return "\n".join(lines)


def kernel() -> str:
    slope, offset, power = EXP_CLAIM.search(inspect.getsource(floats.split_exp)).groups()
    _rate, *product, _gap = statements(gap_below_mean)
    result = ast.Return(ast.parse("product, residue", mode="eval").body)
    parts = [
        HEADER,
        *(f"Definition {name} := {exactly(getattr(floats, name))}." for name in CONSTANTS),
        definition("split_exp (x : R)", statements(floats.split_exp)),
        "(** What its docstring promises. *)\n"
        f"Definition exp_error (x : R) := ({slope} * Rabs x + {offset}) * U.\n"
        f"Definition exp_range := {2 ** int(power)}.",
        definition("halves (x : R)", statements(floats.halves)),
        "(** The middle of gap_below_mean. *)\n"
        + definition("exact_product (n p : R)", [*product, result]),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    TARGET.write_text(kernel(), "utf-8")
