"""The forms that other releases, and results already stored, rely on."""

import json

import msgspec

from docparse.api.inference import engine_variables
from docparse.api.options import ParseOptions
from docparse.api.pods import Amounts, PodSettings, Resources
from docparse.api.steps import Step, StepReport
from docparse.api.tally import Tally
from docparse.api.writing import to_manifest, without_defaults
from docparse.batch.ledger import StoredTally
from docparse.batch.summary import Summary


def test_only_changed_options_are_part_of_an_identity():
    assert without_defaults(ParseOptions(dpi=144, formats=())) == {}
    changed = ParseOptions(max_pages=2, images=False, formats=("content-list", "chunks"))
    assert without_defaults(changed) == {"maxPages": 2, "images": False, "formats": ["chunks", "content-list"]}


def test_a_manifest_has_defaults_and_no_nulls():
    pod = PodSettings(resources=Resources(limits=Amounts(ephemeral_storage="1Gi")))
    resources = {"requests": {}, "limits": {"ephemeral-storage": "1Gi"}}
    assert to_manifest(pod) == {"resources": resources, "tolerations": [], "nodeSelector": {}, "labels": {}}


def test_a_termination_message_is_short_versioned_and_in_camel_case():
    report = StepReport(step=Step.WORK, shard=0, tally=Tally(cpu_seconds=1.5))
    assert report.to_message() == '{"version":1,"step":"work","shard":0,"tally":{"cpuSeconds":1.5}}'


def test_the_ledger_is_in_snake_case():
    tally = StoredTally(cpu_seconds=1.5, peak_memory_bytes=7)
    assert without_defaults(tally) == {"cpu_seconds": 1.5, "peak_memory_bytes": 7}
    text = msgspec.json.encode(Summary(run="r", ledger="l", started=0.0, listed=0, tally=tally))
    assert json.loads(text).items() >= {"version": 1, "finished": None, "weakest_pages": []}.items()
    assert text == text.lower()


def test_a_setting_at_its_default_still_overrides_the_image():
    variables = engine_variables(backend="cpu", backend_options={}, precision=None)
    assert variables == {"DOCPARSE_BACKEND": "cpu", "DOCPARSE_BACKEND_OPTIONS": "{}"}
