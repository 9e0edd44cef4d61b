"""The OCR models, and the shapes that they are called with."""

from msgspec.structs import replace

from docparse.inference.definition import Hub, ModelDefinition

TILE_SIDES = (256, 512, 768, 1024)
LINE_HEIGHT = 40
"""The recognisers were trained at 48, and read print as well at this height."""
LINE_WIDTHS = (48, 72, 104, 144, 192, 256, 344, 456, 608, 808, 1072, 1424)
LATIN_HEIGHT, LATIN_FRAME = 24, 4
"""The Latin recogniser gives one verdict for each column this wide."""
FOREIGN = "\ufffd"
"""What it writes for all that it has no character for."""

_SMALL_DETECTOR = ModelDefinition(
    "ocr_detector",
    "ocr",
    file="PP-OCRv6_det_small.onnx",
    hub=Hub(
        "PaddlePaddle/PP-OCRv6_small_det_onnx",
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "inference.onnx",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ),
    prepare="docparse.recover.ocr.graphs:prepare_detector",
    max_batch=4,
    buckets=tuple({"image": (1, *sides)} for sides in ((1024, 768), (768, 1024), (1024, 1024))),
)
"""In half precision on CUDA, it finds no text at all on some pages."""
DETECTOR = replace(
    _SMALL_DETECTOR,
    file="PP-OCRv6_det_tiny.onnx",
    hub=Hub(
        "PaddlePaddle/PP-OCRv6_tiny_det_onnx",
        "2ba1506c0380b8f0b03dd142459aac66d4421f6c",
        "inference.onnx",
        "193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8",
    ),
    stand_in=_SMALL_DETECTOR,
)
RECOGNIZER = ModelDefinition(
    "ocr_recognizer",
    "ocr",
    file="PP-OCRv6_rec_small.onnx",
    hub=Hub(
        "PaddlePaddle/PP-OCRv6_small_rec_onnx",
        "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
        "inference.onnx",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
        "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
    ),
    companion=".yml",
    prepare="docparse.recover.ocr.graphs:prepare_recognizer",
    prepare_int8="docparse.recover.ocr.graphs:prepare_recognizer_int8",
    revision=2,
    max_batch=8,
    buckets=tuple({"image": (1, LINE_HEIGHT, width)} for width in LINE_WIDTHS),
    fp16=True,
)
DRAFT_RECOGNIZER = replace(
    RECOGNIZER,
    name="ocr_draft_recognizer",
    file="PP-OCRv6_rec_tiny.onnx",
    hub=Hub(
        "PaddlePaddle/PP-OCRv6_tiny_rec_onnx",
        "2612ab37152ae0a677521bae4e1e3d4fb4cf7c30",
        "inference.onnx",
        "9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6",
        "66170210bad538e83fff3c4a3867e547d6bf20b50d64b20347c4b913f3034ea1",
    ),
    stand_in=RECOGNIZER,
    fp16=False,
)
"""It reads first, at a quarter of the cost, and leaves what it doubts to the other."""
LATIN_RECOGNIZER = ModelDefinition(
    "ocr_latin_recognizer",
    "ocr",
    file="ocr_latin_recognizer.onnx",
    folder="recover/ocr",
    buckets=({"image": (1, 1, LATIN_HEIGHT, 64)},),
    cpu_only=True,
)
"""Our own. It reads plain English and figures before the others are asked, at a fifth of a draft's cost."""
MODELS = (DETECTOR, LATIN_RECOGNIZER, DRAFT_RECOGNIZER, RECOGNIZER)
