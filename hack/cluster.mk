# Test tools, images and the end-to-end tests. See docs/development.md.

BUILDER ?= docker
IMAGES ?= operator runtime triton
TAG ?= $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' runtime/docparse/version.py)

image = $(or $(REGISTRY),$(error name a registry, as in REGISTRY=registry.example.com/team))/docparse-$(1)$(if $(VARIANT),-$(VARIANT)):$(TAG)
build-image = $(BUILDER) build $(BUILD_FLAGS) $(2) --file images/$(1).Containerfile --tag $(call image,$(1)) .

.PHONY: tools images build-images operator-image runtime-image triton-image e2e

tools: venv ## Install MinIO, Kubernetes, Triton, promtool and the OCR test models into .cache/
	$(PYTHON) -m hack.tools

images: build-images ## Build the images and push them to REGISTRY
	for image in $(foreach name,$(IMAGES),$(call image,$(name))); do $(BUILDER) push $$image || exit; done

build-images: $(IMAGES:%=%-image)

operator-image:
	$(call build-image,operator,$(OPERATOR_FLAGS))

runtime-image:
	$(call build-image,runtime,$(RUNTIME_FLAGS))

triton-image: runtime-image
	$(call build-image,triton,--build-arg RUNTIME_IMAGE=$(call image,runtime) $(TRITON_FLAGS))

e2e: venv ## Run the end-to-end tests on a one-node cluster (as root), or on the kind cluster KIND_CLUSTER
	$(PYTHON) -m hack.cluster $(if $(KIND_CLUSTER),--kind $(KIND_CLUSTER)) -- $(PYTHON) -m pytest tests/e2e -v --durations=0 $(E2E_FLAGS)
