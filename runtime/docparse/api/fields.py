"""What a model's source says about its fields, for flags, error messages and generated files."""

import ast
import inspect
from enum import Enum
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import Meta, Struct, structs


class Shape(Struct):
    """An annotation, taken apart."""

    kind: Any
    """A class, Literal, or Union where it has several members besides None."""
    arguments: tuple[Any, ...]
    meta: Meta
    is_optional: bool

    @property
    def is_model(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Struct)

    @property
    def is_union(self) -> bool:
        return self.kind is Union

    @property
    def choices(self) -> list[Any]:
        if isinstance(self.kind, type) and issubclass(self.kind, Enum):
            return [member.value for member in self.kind]
        return list(self.arguments) if self.kind is Literal else []


def shape_of(annotation: Any) -> Shape:
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    is_optional, (first, *others) = NoneType in members, (each for each in members if each is not NoneType)
    if others:
        return Shape(Union, (first, *others), Meta(), is_optional)
    bare, meta = get_args(first) if get_origin(first) is Annotated else (first, Meta())
    return Shape(get_origin(bare) or bare, get_args(bare), meta, is_optional)


@cache
def fields_of(model: type[Struct]) -> dict[str, structs.FieldInfo]:
    """By their names in Python."""
    return {field.name: field for field in structs.fields(model)}


@cache
def descriptions(model: type[Struct]) -> dict[str, str]:
    """The string below each field, on one line. This parses the source, so keep it off a successful run's path."""
    found = {}
    for owner in reversed(model.__mro__[: model.__mro__.index(Struct)]):
        (definition,) = ast.parse(inspect.getsource(owner)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = " ".join(text.split())
    return found
