# A tag such as v0.3.0 publishes the image and the chart as the owner's packages, and the source
# tarball and the chart as a release.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: make -j"$(nproc)" test
      - name: Check that the tag is the program's version
        run: test "$GITHUB_REF_NAME" = "v$(sed -n 's/^VERSION := //p' Makefile)"

  publish:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      REGISTRY: ghcr.io
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v3
        with:
          platforms: arm64
      - uses: docker/setup-buildx-action@v3
      - uses: azure/setup-helm@v4

      - name: Name what is published
        # A registry takes lower case only.
        run: |
          {
            echo "REPOSITORY=$REGISTRY/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}/charts"
            echo "PACKED=build/respread-${GITHUB_REF_NAME#v}"
          } >>"$GITHUB_ENV"

      - name: Pack the tarball and the chart
        run: make dist chart

      - name: Log in
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"

      - name: Publish the image
        run: |
          source=org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          make image ENGINE='docker buildx' \
            IMAGE_FLAGS="--platform linux/amd64,linux/arm64 --label $source --push"

      - name: Publish the chart
        run: helm push "$PACKED.tgz" "$CHARTS"

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd build && sha256sum respread-*gz >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." \
            "$PACKED.tar.gz" "$PACKED.tgz" build/SHA256SUMS
