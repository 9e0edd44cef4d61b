"""The shared Triton of one profile in one namespace: up while jobs need it, and at zero soon after.

It runs in the jobs' namespace, under that namespace's quota. The jobs own it, so it goes with the last of them.
"""

import math
from collections.abc import Sequence
from datetime import datetime

from docparse.api.job import Serving
from docparse.api.job_status import Phase
from docparse.api.profiles import OperatorConfig
from docparse.api.steps import Step
from docparse_operator import kinds
from docparse_operator.kinds import Key, Kind, Subject
from docparse_operator.manifests import triton
from docparse_operator.manifests.metadata import reference_to, stamp
from docparse_operator.manifests.serving import pool_named, profile_name, serving_of
from docparse_operator.observed import ParseJob, Standing
from docparse_operator.reconcile.decision import Decision, Delete, ensure

_MAX_OWNERS = 20


def server_key(job: ParseJob, config: OperatorConfig) -> Key | None:
    if job.spec and serving_of(job.spec, config) is Serving.SHARED:
        return Key(Subject.SHARED_TRITON, job.namespace, profile_name(job.spec))
    return None


def reconcile_shared_triton(
    key: Key, jobs: Sequence[ParseJob], existing: Sequence[Standing], config: OperatorConfig, now: datetime
) -> Decision:
    if key.name not in config.profiles:
        return Decision(actions=[Delete(each) for each in existing if not each.deleting])
    pool = pool_named(key.name, config)
    scaling = pool.profile.triton.shared
    users = sorted((j for j in jobs if server_key(j, config) == key and _needs_models(j)), key=lambda j: j.name)
    deployment = next((each for each in existing if each.kind is Kind.DEPLOYMENT), None)
    if users:
        owners = [reference_to(job) for job in users[:_MAX_OWNERS]]
        workers = sum(min(job.spec.workers, job.status.shards) for job in users if job.spec)
        replicas = min(math.ceil(workers / scaling.workers_per_replica), scaling.max_replicas)
        wanted = triton.shared_deployment(pool, key.namespace, owners, replicas)
        service = triton.shared_service(pool, key.namespace, owners)
        return Decision(actions=[*ensure(Kind.SERVICE, service, existing), *ensure(Kind.DEPLOYMENT, wanted, existing)])
    if deployment is None or not deployment.replicas:
        return Decision()
    idle_since = deployment.idle_since or now
    left = scaling.idle_seconds - (now - idle_since).total_seconds()
    wanted = triton.shared_deployment(pool, key.namespace, deployment.owner_references, 1 if left > 0 else 0)
    wanted["metadata"]["annotations"] = {kinds.IDLE_ANNOTATION: stamp(idle_since)}
    return Decision(actions=ensure(Kind.DEPLOYMENT, wanted, existing), again_in=left if left > 0 else None)


def _needs_models(job: ParseJob) -> bool:
    waiting = job.status.phase in (Phase.SUSPENDED, Phase.QUEUED)
    return job.status.bookkeeping.step is Step.WORK and not (waiting or job.status.ended or job.deleting)
