"""What the images hold, and what they leave out."""

from tests.e2e import documents
from tests.e2e.site import OPERATOR, SYSTEM


def test_the_operator_has_neither_numpy_nor_onnxruntime(site):
    (pod,) = site.cluster.pods(SYSTEM, OPERATOR)
    script = "from importlib.util import find_spec; print(*filter(find_spec, ['kopf', 'numpy', 'onnxruntime']))"
    found = site.cluster.kubectl("exec", f"--namespace={SYSTEM}", pod["metadata"]["name"], "--", "python", "-c", script)
    assert found.split() == ["kopf"]


def test_the_runtime_draws_chinese_and_reads_it_with_its_own_fonts_and_models(site):
    bucket = site.bucket_with({"chinese.pdf": documents.chinese_note()})
    site.start("fonts", bucket, parse={"ocr": "always"}).wait_for_completion()
    assert bucket.ledger()["pages_by_route"] == {"ocr": 1}
    assert documents.CHINESE_LINE in bucket.markdown("chinese.pdf")
