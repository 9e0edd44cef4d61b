"""What a plan's work will cost. A listing tells only sizes, which say little: a small scan costs as much as a book."""

import math
from contextlib import suppress
from dataclasses import replace

from docparse.api.inference import EngineSettings
from docparse.api.options import ParseOptions
from docparse.batch.dry_run import Estimate, draw, try_pages
from docparse.batch.inventory import Inventory
from docparse.batch.job import Job
from docparse.batch.ledger import Task
from docparse.batch.starting import pool_settings
from docparse.errors import DocumentError
from docparse.storage.base import MEGABYTE
from docparse.workers.pool import WorkerPool

# CPU seconds, to within a factor of two or so, which is enough to size shards.
DOCUMENT_SECONDS = 0.1
SECONDS_PER_MEGABYTE = 1.0
TEXT_PAGE_SECONDS = 0.02
SCANNED_PAGE_SECONDS = 1.0

_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_ONE_IN = 8, 200, 20
_LARGEST_SAMPLED = 64 * MEGABYTE


def cost_by_size(task: Task, max_bytes: int) -> float:
    return DOCUMENT_SECONDS + (SECONDS_PER_MEGABYTE * task.size / MEGABYTE if task.size <= max_bytes else 0)


def sample_size(documents: int) -> int:
    return min(max(math.ceil(documents / _SAMPLED_ONE_IN), _FEWEST_SAMPLED), _MOST_SAMPLED)


def sampled_seconds(job: Job, inventory: Inventory) -> float:
    """Counts the pages and the scans of a sample. It runs no model, since the plan's pod holds no device."""
    max_bytes, wanted = job.config.limits.file_megabytes * MEGABYTE, job.config.parse
    documents, size = inventory.pending_totals(max_bytes)
    sample = draw(inventory.pending(), documents, size, max_bytes, sample_size(documents))
    options = ParseOptions(ocr="never", raw=True, images=False, pages=wanted.pages, max_pages=wanted.max_pages)
    settings = replace(pool_settings(job, 1), options=options, engine=EngineSettings(cache=job.engine.cache), vlm=None)
    found, seconds = Estimate(0, 0, 0), 0.0
    with WorkerPool(settings, spawn=True) as pool:
        for task, weight in sample:
            if task.size > _LARGEST_SAMPLED:
                seconds += weight * cost_by_size(task, max_bytes)
                continue
            seconds += weight * DOCUMENT_SECONDS
            with pool.scratch() as scratch, suppress(DocumentError):
                job.input(task.root).download(task.key, scratch.source, max_bytes)
                try_pages(pool, scratch, weight, found, None)
    scanned = {"auto": found.scanned_pages, "always": found.pages, "never": 0.0}[wanted.ocr]
    return seconds + found.pages * TEXT_PAGE_SECONDS + scanned * SCANNED_PAGE_SECONDS
