"""Reads a DocParseJob from the file that kubectl takes."""

import sys
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from docparse.api.job import DocParseJob
from docparse.api.reading import from_manifest
from docparse.errors import InvalidValueError, SetupError


class _Loader(yaml.SafeLoader):
    """As a cluster does, refuses a field that is given twice, leaves out one that has no value, and takes 2.0 for 2."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        names = set()
        for key, _ in node.value:
            if (name := str(key.value)) in names:
                raise yaml.MarkedYAMLError(problem=f"{name} is given twice", problem_mark=key.start_mark)
            names.add(name)
        return {key: value for key, value in super().construct_mapping(node, deep).items() if value is not None}

    def construct_number(self, node: yaml.ScalarNode) -> float:
        number = self.construct_yaml_float(node)
        return int(number) if number.is_integer() else number


_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_number)


def load_job(path: str) -> DocParseJob:
    """`-` is standard input. Other resources in the file, such as its Secret, are passed over."""
    try:
        documents = list(yaml.load_all(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes(), _Loader))
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise SetupError(f"{path} is not valid YAML: {_describe(error)}") from error
    except ValueError as error:
        raise SetupError(f"{path} is not valid YAML: put quotes around text that looks like a date") from error
    resources = [document for document in documents if isinstance(document, dict)]
    jobs = [resource for resource in resources if resource.get("kind") == "DocParseJob"]
    if len(jobs) != 1:
        kinds = ", ".join(repr(resource.get("kind")) for resource in resources) or "nothing"
        raise SetupError(f"{path} must hold one resource of kind 'DocParseJob', and holds {kinds}")
    try:
        return from_manifest(jobs[0], DocParseJob, strict=True)
    except InvalidValueError as error:
        raise SetupError(f"{path} is not a valid DocParseJob: {error}") from error


def _describe(error: yaml.YAMLError) -> str:
    """Without the line's text, which may be a Secret's."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        problem = "put quotes around text that starts with *" if "alias" in (error.context or "") else error.problem
        return f"line {error.problem_mark.line + 1}, column {error.problem_mark.column + 1}: {problem}"
    return f"{str(error).splitlines()[0]}; save it as UTF-8"
