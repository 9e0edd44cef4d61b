"""A plain page pays at start-up only for what it uses."""

import subprocess
import sys

from tests.support.pdfs import article, pdf

PLAIN_PAGE = """
import sys
from docparse.api.options import ParseOptions
from docparse.inference import create_engine
from docparse.pipeline import Parser

with Parser(ParseOptions(), create_engine()).open(sys.stdin.buffer.read()) as document:
    assert document.parse_page(1).drafts
print(*sys.modules)
"""
EVERY_PATTERN = """
import importlib, pathlib, re
import docparse.patterns

docparse.patterns.regex = re.compile
root = pathlib.Path(docparse.__file__).parent
for path in root.rglob("*.py"):
    if "import regex" in path.read_text("utf-8"):
        importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
"""


def run(script, data=b""):
    return subprocess.run([sys.executable, "-c", script], input=data, stdout=subprocess.PIPE, check=True).stdout


def test_a_plain_page_imports_nothing_slow_that_it_does_not_need():
    imported = set(run(PLAIN_PAGE, pdf(article())).decode().split())
    assert not imported & {"cv2", "fontTools", "numpy.ma", "onnx", "PIL.Image", "docparse.formulas.display"}


def test_the_patterns_that_compile_on_first_use_are_all_valid():
    run(EVERY_PATTERN)
