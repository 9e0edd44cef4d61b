"""The gRPC channel to Triton, and tensors on the wire."""

from pathlib import Path
from typing import Any

import grpc
import numpy as np
from tritonclient.grpc import model_config_pb2, service_pb2, service_pb2_grpc
from tritonclient.utils import np_to_triton_dtype, triton_to_np_dtype

from docparse.api.inference import EngineSettings
from docparse.errors import SetupError
from docparse.inference.engine import Tensors

_OPTIONS = [
    # A name with several addresses, such as a headless Service, gets requests at all of them.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # Otherwise a new channel would share an old one's connections, and their back-off.
    ("grpc.use_local_subchannel_pool", 1),
]


def connect(settings: EngineSettings) -> Any:
    scheme, _, address = str(settings.triton_url).rstrip("/").rpartition("://")
    files = (settings.triton_ca, settings.triton_key, settings.triton_cert)
    if scheme == "grpcs":
        if bool(settings.triton_key) != bool(settings.triton_cert):
            raise SetupError("a client certificate for Triton needs both --triton-cert and --triton-key")
        credentials = grpc.ssl_channel_credentials(*(file and _read(file) for file in files))
        channel = grpc.secure_channel(_target(address), credentials, _OPTIONS)
    elif any(files):
        raise SetupError(f"certificates are given for Triton, but its URL has no TLS; use grpcs://{address}")
    else:
        channel = grpc.insecure_channel(_target(address), _OPTIONS)
    return service_pb2_grpc.GRPCInferenceServiceStub(channel)


def encode(model: str, version: str, tensors: Tensors) -> Any:
    request = service_pb2.ModelInferRequest(model_name=model, model_version=version)
    for name, array in tensors.items():
        request.inputs.add(name=name, datatype=np_to_triton_dtype(array.dtype), shape=array.shape)
        request.raw_input_contents.append(array.tobytes())
    return request


def decode(response: Any) -> Tensors:
    # Copied so that results are writable, as onnxruntime's are.
    return {
        output.name: np.frombuffer(data, triton_to_np_dtype(output.datatype)).reshape(output.shape).copy()
        for output, data in zip(response.outputs, response.raw_output_contents, strict=True)
    }


def config_types(config: Any) -> dict[str, Any]:
    """The numpy type of each input."""
    names = {tensor.name: model_config_pb2.DataType.Name(tensor.data_type) for tensor in config.input}
    return {tensor: triton_to_np_dtype(name.removeprefix("TYPE_")) for tensor, name in names.items()}


def _target(address: str) -> str:
    return f"dns:///{address}"


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise SetupError(f"cannot read {file} for the connection to Triton: {error.strerror}") from error
