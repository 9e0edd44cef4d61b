"""Turns the chart's PodMonitors into scrape configurations, as the Prometheus operator does in a real cluster."""

_FIELDS = {"targetLabel": "target_label", "sourceLabels": "source_labels"}
_TARGET_LABELS = {"namespace": "namespace", "pod": "pod_name", "container": "pod_container_name"}


def scrape_configs(monitor):
    spec, metadata = monitor["spec"], monitor["metadata"]
    scope = spec.get("namespaceSelector", {"matchNames": [metadata["namespace"]]})
    discovery = {
        "role": "pod",
        "namespaces": {"names": scope.get("matchNames", [])},
        "selectors": [{"role": "pod", "label": _label_selector(spec["selector"])}],
    }
    return [
        {
            "job_name": f"{metadata['name']}/{endpoint['port']}",
            "scrape_interval": endpoint["interval"],
            "kubernetes_sd_configs": [discovery],
            "relabel_configs": _relabelling(endpoint),
        }
        for endpoint in spec["podMetricsEndpoints"]
    ]


def _label_selector(selector):
    terms = [f"{key}={value}" for key, value in selector["matchLabels"].items()]
    for term in selector.get("matchExpressions", []):
        terms.append(f"{term['key']} {term['operator'].lower()} ({','.join(term['values'])})")
    return ",".join(terms)


def _relabelling(endpoint):
    def source(name):
        return {"source_labels": [f"__meta_kubernetes_{name}"]}

    return [
        source("pod_phase") | {"action": "drop", "regex": "Failed|Succeeded"},
        source("pod_container_port_name") | {"action": "keep", "regex": endpoint["port"]},
        *(source(name) | {"target_label": label} for label, name in _TARGET_LABELS.items()),
        *({_FIELDS.get(key, key): value for key, value in rule.items()} for rule in endpoint["relabelings"]),
    ]
