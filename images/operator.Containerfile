# The operator. It parses nothing, so it has neither numpy nor onnxruntime.
ARG BASE_IMAGE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS dependencies
ARG PIP_INDEX_URL
ENV PATH=/opt/docparse/venv/bin:$PATH
COPY requirements/operator.txt /opt/docparse/requirements.txt
RUN python3 -m venv /opt/docparse/venv \
 && pip install --no-cache-dir --no-deps -r /opt/docparse/requirements.txt

FROM dependencies AS package
ARG PIP_INDEX_URL
COPY pyproject.toml README.md LICENSE /src/
COPY operator /src/operator
COPY runtime /src/runtime
RUN pip install --no-cache-dir --no-deps --no-warn-script-location --root /package /src \
 && find /package -name '*.onnx' -delete

FROM dependencies
COPY --from=package /package/opt /opt
USER 65532:65532
ENTRYPOINT ["python", "-m", "docparse_operator"]
