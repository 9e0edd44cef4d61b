"""From a backend's name to onnxruntime's providers."""

from docparse.api.inference import EngineSettings

Providers = list[tuple[str, dict[str, str]]]

_PROVIDERS = {
    "cpu": ["CPUExecutionProvider"],
    "cuda": ["CUDAExecutionProvider"],
    "tensorrt": ["TensorrtExecutionProvider", "CUDAExecutionProvider"],
    "cann": ["CANNExecutionProvider"],
    "openvino": ["OpenVINOExecutionProvider"],
    "migraphx": ["MIGraphXExecutionProvider"],
}


def providers(settings: EngineSettings) -> Providers:
    first, *rest = _PROVIDERS.get(settings.backend, [settings.backend])
    return [(first, {key: str(value) for key, value in settings.backend_options.items()}), *((p, {}) for p in rest)]
