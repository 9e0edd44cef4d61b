"""kopf keeps the watches alive and hands each event to the controller.

Only event handlers are used. Its other kinds add finalizers and annotations, and with a finalizer a job could not be
deleted while the operator is down.
"""

import asyncio
from typing import Any

import kopf

from docparse.api.profiles import OperatorConfig
from docparse_operator.cluster import PAGE_SIZE
from docparse_operator.controller import Controller
from docparse_operator.kinds import WATCHED, Kind

_WATCH_SECONDS = 600


async def serve(controller: Controller, config: OperatorConfig, health_url: str) -> None:
    registry, settings = kopf.OperatorRegistry(), _settings()
    kopf.on.login(registry=registry)(kopf.login_via_client)
    for kind, selector in WATCHED.items():
        _watch(registry, kind, controller)
        if selector:
            settings.watching.label_selectors[kind.group, kind.version, kind.plural] = selector
    # In a group, so that a failure of either ends the process, and the kubelet starts a new one.
    async with asyncio.TaskGroup() as tasks:
        chores = tasks.create_task(controller.tend())

        @kopf.on.cleanup(registry=registry)
        async def stop(**_: Any) -> None:
            chores.cancel()

        await kopf.operator(
            registry=registry,
            settings=settings,
            standalone=True,
            clusterwide=not config.watch_namespaces,
            namespaces=config.watch_namespaces,
            liveness_endpoint=health_url,
        )


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    # Scanning needs the right to watch every namespace and CRD.
    settings.scanning.disabled = True
    settings.watching.server_timeout = _WATCH_SECONDS
    settings.watching.client_timeout = _WATCH_SECONDS + 60
    settings.watching.connect_timeout = 30
    # These two keep few whole objects in memory while thousands are listed.
    settings.watching.chunk_size = PAGE_SIZE
    settings.queueing.idle_timeout = 0.05
    return settings


def _watch(registry: kopf.OperatorRegistry, kind: Kind, controller: Controller) -> None:
    @kopf.on.event(kind.group, kind.version, kind.plural, id=kind.plural, registry=registry)
    async def on_event(event: kopf.RawEvent, **_: Any) -> None:
        body = dict(event["object"])
        if event["type"] == "DELETED":
            controller.forget(event["object"]["metadata"]["uid"])
        else:
            controller.observe(kind, body)
