"""docparse turns PDFs and scans into Markdown and JSON."""

import os

# onnxruntime reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
