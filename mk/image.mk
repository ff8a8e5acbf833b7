# The container image, and the chart that names it.

ENGINES := docker podman buildah
ENGINE ?= $(firstword $(foreach name,$(ENGINES),$(if $(shell command -v $(name)),$(name))))
REPOSITORY ?= respread
# IMAGE_FLAGS go to the engine's `build`. BUILDER replaces the image in which it compiles.

NEEDS_image-test := build test container

.PHONY: image image-test chart

image: ## build the image REPOSITORY:VERSION with ENGINE: docker, podman or buildah
	$(if $(ENGINE),,$(error make image needs one of these on PATH: $(ENGINES)))
	$(ENGINE) build $(IMAGE_FLAGS) $(if $(BUILDER),--build-arg BUILDER=$(BUILDER)) \
		--file deploy/Dockerfile --tag $(REPOSITORY):$(VERSION) .

image-test: packages ## as root, build the image with buildah and rebalance a control plane with it
	@scripts/tool kube-apiserver >/dev/null
	@$(RUN_TESTS) tests/image

chart: ## pack the Helm chart, with REPOSITORY as its image, as build/respread-VERSION.tgz
	@rm -rf $(BUILD)/chart && mkdir -p $(BUILD) && cp -RL deploy/helm/respread $(BUILD)/chart
	@sed 's|^  repository: respread$$|  repository: $(REPOSITORY)|' \
		deploy/helm/respread/values.yaml >$(BUILD)/chart/values.yaml
	@"$$(scripts/tool helm)" package --destination $(BUILD) $(BUILD)/chart
