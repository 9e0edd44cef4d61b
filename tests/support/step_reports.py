"""Termination messages of steps, for tests of the operator."""

from docparse.api.stages import Stage
from docparse.api.steps import Step, StepReport
from docparse.api.tally import STAGE_BUCKETS, DocumentStatus, Histogram, Tally
from docparse.errors import Reason

LEDGER = "s3://parsed/_docparse/runs/test/"
SPEC = {"input": {"uri": "s3://docs/in/"}, "output": {"uri": "s3://parsed/"}}


def tally(parsed=0, failed=0, pages=0):
    total = Tally(pages={"text": pages}, stages={Stage.LAYOUT: Histogram()})
    total.count(DocumentStatus.PARSED, documents=parsed)
    if failed:
        total.count(DocumentStatus.FAILED, Reason.CORRUPT, failed)
    for _ in range(pages):
        total.stages[Stage.LAYOUT].observe(0.004, STAGE_BUCKETS)
    return total


def planned(shards, listed):
    return StepReport(step=Step.PLAN, shards=shards, listed=listed, ledger=LEDGER).to_message()


def worked(shard, **counts):
    return StepReport(step=Step.WORK, shard=shard, tally=tally(**counts)).to_message()


def totalled(step=Step.FINISH, **counts):
    total = tally(**counts)
    return StepReport(step=step, final=True, listed=total.documents, ledger=LEDGER, tally=total).to_message()


def gave_up(step, error):
    return StepReport(step=step, error=error).to_message()
