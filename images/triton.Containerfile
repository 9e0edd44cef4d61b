# Triton with the models at /models. BASE_IMAGE has tritonserver on PATH, and the libraries of the device.
ARG BASE_IMAGE=nvcr.io/nvidia/tritonserver:26.07-py3
ARG RUNTIME_IMAGE

FROM ${RUNTIME_IMAGE} AS export
ARG EXPORT_FLAGS="--triton-backend onnxruntime --backend cuda"
RUN docparse models export -o /tmp/models $EXPORT_FLAGS

FROM ${BASE_IMAGE}
ARG PIP_INDEX_URL
# For the Python backend only: the onnxruntime build to install, such as onnxruntime-cann.
# With numpy 2, some releases of that backend load a model and then return empty tensors.
ARG ONNXRUNTIME
RUN if [ -n "$ONNXRUNTIME" ]; then python3 -m pip install --no-cache-dir "numpy<2" $ONNXRUNTIME; fi
ENV ORT_DISABLE_TELEMETRY=1
COPY --from=export /tmp/models /models
USER 65532:65532
CMD ["tritonserver", "--model-repository=/models"]
