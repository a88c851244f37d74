"""Two rules for the package's source: one class to a name, and ask an object, not its name."""

import ast
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from bioshift.models.recipes import RECIPES
from bioshift.models.specs import SPECS
from bioshift.studies.kinds import KINDS
from bioshift.tasks import TASKS

ROOT = Path(__file__).parents[2]
# Each registry, and the modules that may compare its names. A spec holds its defaults by task.
REGISTRIES = {
    "tasks": (TASKS, ("tasks/", "models/specs.py")),
    "kinds": (KINDS, "studies/kinds/"),
    "models": (SPECS, "models/"),
    "recipes": (RECIPES, ("models/recipes.py", "training/recipes/")),
}


@cache
def modules():
    package = ROOT / "core" / "bioshift"
    paths = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py")}
    paths |= {f"pages/{path.name}": path for path in (ROOT / "pages").glob("*.py")}
    return {name: list(ast.walk(ast.parse(path.read_bytes()))) for name, path in paths.items()}


def literals(node):
    members = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return {member.value for member in members if isinstance(member, ast.Constant)}


def compared(node):
    """The sides of a comparison, a `match`, a `startswith` or a look-up in a written dict."""
    match node:
        case ast.Compare(left, _, others):
            return [left, *others]
        case ast.Match(subject, cases):
            inside = (each for case in cases for each in ast.walk(case.pattern))
            return [subject, *(each.value for each in inside if isinstance(each, ast.MatchValue))]
        case ast.Call(ast.Attribute(value, "startswith" | "endswith"), arguments):
            return [value, *arguments]
        case ast.Subscript(ast.Dict(keys), index):
            return [index, *filter(None, keys)]
    return []


def comparisons(nodes, names):
    return [node for node in nodes if any(literals(side) & set(names) for side in compared(node))]


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for module, nodes in modules().items():
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert len(homes) > 100
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


@pytest.mark.parametrize("registry", REGISTRIES)
def test_no_other_package_compares_a_registered_name(registry):
    names, owners = REGISTRIES[registry]
    offenders = [
        f"{module}:{node.lineno}: {ast.unparse(node)}"
        for module, nodes in modules().items()
        if not module.startswith(owners)
        for node in comparisons(nodes, names)
    ]
    assert offenders == []


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("run.task == 'entities'", 1),
        ("name not in ('relations', 'other')", 1),
        ("task.startswith('entities')", 1),
        ("{'relations': 1}[task]", 1),
        ("match task:\n case 'other' | 'entities': pass", 1),
        ("TASKS['entities'].name == other.name", 0),
    ],
)
def test_the_check_sees_each_way_to_compare(code, count):
    assert len(comparisons(ast.walk(ast.parse(code)), TASKS)) == count
