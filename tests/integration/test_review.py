"""`docparse review`, in a real browser."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.pdfs import PARAGRAPHS, TITLE, article, pdf, report
from tests.support.reading import edited

HOSTILE = "<script>document.title='owned'</script> <img src=x onerror=alert(1)> costs $5 and $6, as the survey says."


def docparse(*arguments):
    return subprocess.run([Path(sys.executable).with_name("docparse"), *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("review")
    (root / "in").mkdir()
    (root / "in" / "<b>plain.pdf").write_bytes(pdf(article(paragraphs=[*PARAGRAPHS, HOSTILE])))
    (root / "in" / "turned.pdf").write_bytes(edited(report(), lambda file: file.pages[0].rotate(90, relative=False)))
    cut = report(pages=3, pageCompression=0)
    (root / "in" / "cut.pdf").write_bytes(cut[: cut.index(b"part 3")])
    assert docparse("parse", root / "in", "-o", root / "out", "--workers", "1").returncode == 1
    return root


@pytest.fixture
def review(folder, chromium):
    page = chromium.new_page()

    def load(*flags):
        assert docparse("review", folder / "out", "-o", folder / "review.html", *flags).returncode == 0
        page.goto((folder / "review.html").as_uri())
        return page

    yield load
    page.close()


def test_the_weakest_page_comes_first_with_its_error(review):
    page = review("--count", "1")
    assert page.locator("h2").inner_text().startswith("cut.pdf page 3")
    assert "pages_lost" in page.locator(".warning").inner_text()


def test_document_text_stays_text_and_a_box_leads_to_its_block(review):
    page = review("--document", "<b>plain.pdf")
    assert "<script>document.title='owned'</script>" in page.locator(".result").inner_text()
    assert page.locator("script, math, h2 b, img:not([src^='data:'])").count() == 0
    page.locator(".box").first.click()
    assert TITLE in page.locator(":target").inner_text()


def test_boxes_lie_over_the_ink_of_a_rotated_page(review):
    darkest = review("--document", "turned.pdf").evaluate(
        """() => {
            const image = document.querySelector('.sheet img'), box = document.querySelector('.box');
            const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
            pen.drawImage(image, 0, 0, image.width, image.height);
            const pixels = pen.getImageData(box.offsetLeft, box.offsetTop, box.offsetWidth, box.offsetHeight).data;
            return pixels.reduce((a, b) => Math.min(a, b));
        }"""
    )
    assert darkest < 80


def test_nothing_to_show_is_an_error(folder):
    finished = docparse("review", folder / "out", "--document", "absent.pdf")
    assert (finished.returncode, "no parsed document" in finished.stderr) == (2, True)
