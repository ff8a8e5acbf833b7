# `make image` builds this, from the top of the repository. BUILDER is any image of Debian.
ARG BUILDER=debian:12-slim

FROM ${BUILDER} AS build
WORKDIR /src
COPY scripts/packages scripts/
RUN scripts/packages install make build image
COPY . .
RUN make -j"$(nproc)" image-root \
    CFLAGS='-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong' LDFLAGS='-Wl,-z,relro,-z,now'

FROM scratch
COPY --from=build /src/build/image/ /
ENV PATH=/bin
USER 1000:1000
EXPOSE 10258
ENTRYPOINT ["/bin/respread"]
