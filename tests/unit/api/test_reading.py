"""What manifests, flags, variables and keyword arguments may hold, and what is said when they hold something else."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docparse
from docparse.api.fields import descriptions, fields_of
from docparse.api.inference import EngineSettings
from docparse.api.job import DocParseJob, DocParseJobSpec
from docparse.api.options import ParseOptions
from docparse.api.profiles import OperatorConfig
from docparse.api.reading import from_json, from_manifest, from_options
from docparse.api.steps import StepReport
from docparse.api.storage import StorageSpec
from docparse.errors import InvalidValueError
from tests.support.step_reports import SPEC

SECRET = "wJalrXUtnFEMIK7MDENG"


def refusal(read, *arguments, **options):
    with pytest.raises(InvalidValueError) as caught:
        read(*arguments, **options)
    return str(caught.value)


def spec_faults(**fields):
    return refusal(from_manifest, SPEC | fields, DocParseJobSpec, "spec").split("; ")


def test_every_fault_of_a_manifest_is_named_at_once():
    pod = {"tolerations": [{"key": "a"}, {}], "labels": {"team": 7}}
    assert spec_faults(parse={"ocr": "often", "dpi": 9, "raw": "maybe"}, pod=pod, input={"uri": ""}, wokers=2) == [
        "spec.parse.ocr: must be 'auto' or 'always' or 'never', not 'often'",
        "spec.parse.raw: must be true or false, not 'maybe'",
        "spec.parse.dpi: must be a whole number from 36 up to 600, not 9",
        "spec.pod.tolerations.1.key: is required",
        "spec.pod.labels.team: must be text, in quotes",
        "spec.input.uri: must be text that is not empty",
        "spec.wokers: is not a known field (did you mean workers?)",
    ]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"parse": {"pages": "one"}}, "spec.parse.pages: must be of the right form: Pages to parse, counted from 1"),
        ({"parse": {"max_pages": 2}}, "spec.parse.max_pages: is not a known field (did you mean maxPages?)"),
        ({"parse": {"pages": 3}}, "spec.parse.pages: must be text, in quotes"),
        ({"accelerator": "nvidia"}, "spec.accelerator: must be a map with fields such as profile"),
        ({"input": {"uri": "a" * 2000}}, "spec.input.uri: must be text with at most 1100 characters"),
        ({"parse": {"formats": ["chunks"] * 9}}, "spec.parse.formats: must be a list with at most 8 items"),
        ({"parse": []}, "spec.parse: must be a map"),
        ({"pod": {"labels": {1: "a"}}}, "spec.pod.labels.1.[key]: must be text"),
        ({"pod": {"resources": {"limits": {"cpu": 0.5}}}}, "spec.pod.resources.limits.cpu: must be a whole number"),
        ({"accelerator": {"profile": "a"}, "triton": {"url": "t:1"}}, "spec.triton: set accelerator or triton"),
    ],
)
def test_a_fault_is_given_with_its_place_and_cause(fields, fault):
    (found,) = spec_faults(**fields)
    assert found.startswith(fault)


@pytest.mark.parametrize(
    "fields",
    [
        {"parse": {"pages": "1\n"}},
        {"storage": {"endpoint": "http://minio:9000\n"}},
        {"storage": {"endpoint": "http://minio\u00a0:9000"}},
        {"storage": {"secretRef": {"name": "keys\n"}}},
        {"accelerator": {"profile": "nvidia\n"}},
        {"pod": {"labels": {"team": "a\n"}}},
        {"pod": {"resources": {"limits": {"memory": "1Gi\n"}}}},
        {"pod": {"resources": {"limits": {"memory": "512m"}}}},
        {"pod": {"resources": {"limits": {"cpu": "2Gi"}}}},
    ],
)
def test_a_pattern_takes_no_stray_space(fields):
    assert len(spec_faults(**fields)) == 1


@pytest.mark.parametrize(
    "storage",
    [
        SECRET,
        {"secretRef": SECRET},
        {"secretRef": {"name": SECRET}},
        {"secretAccessKey": SECRET},
        {"addressingStyle": {"key": SECRET}},
        {"endpoint": f"https://me:{SECRET}@minio"},
    ],
)
def test_a_key_in_the_wrong_place_is_not_repeated(storage):
    (fault,) = spec_faults(storage=storage)
    assert SECRET not in fault


def test_an_endpoint_without_a_scheme_is_told_to_have_one():
    assert "http://" in refusal(from_options, {"endpoint": "minio:9000"}, StorageSpec)


def test_a_password_among_the_options_is_not_repeated():
    assert SECRET not in refusal(from_options, {"endpoint": f"https://me:{SECRET}@minio"}, StorageSpec)
    assert refusal(docparse.parse, b"", passwords=SECRET) == "passwords is not a known field."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_pages": 0}, "0 is no value for max_pages. It must be a whole number from 1."),
        ({"formats": "chunks"}, "'chunks' is no value for formats. It must be a list."),
        ({"formats": {"docx"}}, "'docx' is no value for formats. It must be 'chunks' or 'content-list'."),
        ({"max_pages": True}, "True is no value for max_pages. It must be a whole number from 1."),
        ({"maxPages": 1}, "maxPages is not a known field (did you mean max_pages?)."),
        ({"ocr": "\udcff"}, "'\\udcff' is no value for ocr. It must be 'auto' or 'always' or 'never'."),
        ({"formats": ["docx"]}, "'docx' is no value for formats. It must be 'chunks' or 'content-list'."),
        ({"pages": "5-2"}, "'5-2' is no value for pages. It has the range 5-2, which ends before it starts."),
    ],
)
def test_a_wrong_argument_is_a_value_error_that_names_it(options, message):
    with pytest.raises(ValueError) as caught:
        docparse.parse(b"", **options)
    assert str(caught.value) == message


def test_options_are_taken_as_people_type_them_and_programs_pass_them():
    typed = {"dpi": "072", "max_pages": np.int64(3), "chunk_size": 500.0, "formats": ["content-list", "chunks"] * 2}
    wanted = ParseOptions(dpi=72, max_pages=3, chunk_size=500, formats=("chunks", "content-list"))
    assert from_options(typed, ParseOptions) == wanted
    variables = {"DOCPARSE_THREADS": "2\r", "DOCPARSE_TRITON_PATIENCE": ".5", "DOCPARSE_CACHE": "null"}
    wanted = EngineSettings(models=Path("m"), cache=Path("null"), threads=2, triton_patience=0.5)
    assert EngineSettings.from_env(variables, models=Path("m")) == wanted


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DOCPARSE_THREADS", "many"),
        ("DOCPARSE_THREADS", "99999999999"),
        ("DOCPARSE_TRITON_PATIENCE", "nan"),
        ("DOCPARSE_TRITON_URL", "triton:8001\n"),
        ("DOCPARSE_BACKEND", "²ExecutionProvider"),
    ],
)
def test_a_wrong_variable_is_named(variable, value):
    assert f"is no value for {variable}. It must be" in refusal(EngineSettings.from_env, {variable: value})


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"profiles": {}}, "profiles: must include cpu"),
        ({"profiles": {"cpu": {"execution": {"backend": "gpu"}}}}, "profiles.cpu.execution.backend: must be of the"),
        (None, "the whole: must be a map"),
    ],
)
def test_wrong_chart_values_are_named(values, fault):
    assert refusal(from_manifest, values, OperatorConfig).startswith(fault)


def test_what_a_cluster_or_a_newer_runtime_adds_is_passed_over():
    saved = {"metadata": {"name": "a", "managedFields": []}, "spec": SPEC, "status": {"phase": "Complete"}}
    job = from_manifest({"apiVersion": "docparse.dev/v1alpha1", "kind": "DocParseJob"} | saved, DocParseJob)
    assert job.metadata.name == "a"
    assert from_json('{"step": "work", "new": 1, "tally": {"reused": 2, "new": 1}}', StepReport).tally.reused == 2


@pytest.mark.parametrize("text", ["", '{"step": ', b'{"step": "\xff"}', "\udcff", "[" * 100_000], ids=range(5))
def test_a_message_that_is_not_json_is_refused(text):
    assert refusal(from_json, text, StepReport) == "it is not JSON"


NAMES = st.sampled_from(["parse", "pages", "pod", "labels", "resources", "limits", "cpu", "input", "keys", "uri", 1])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.dates() | st.binary()


@given(st.dictionaries(NAMES, st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner))))
def test_whatever_yaml_holds_is_taken_or_refused_with_a_place(fields):
    try:
        assert from_manifest(SPEC | fields, DocParseJobSpec, "spec").output.uri == SPEC["output"]["uri"]
    except InvalidValueError as error:
        assert str(error).startswith("spec.")


def test_a_model_has_the_descriptions_of_its_own_and_its_inherited_fields():
    assert descriptions(DocParseJobSpec).keys() == fields_of(DocParseJobSpec).keys()
    assert descriptions(DocParseJobSpec)["limits"] == "What one document may cost."
