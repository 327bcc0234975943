# Build from the repository's root: docker build --file docker/Dockerfile --tag tacit .
FROM rust:1.96-trixie AS build
# Debian drops superseded versions, so a pinned one would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends binaryen python3-pip \
    && rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin tacit \
    && mkdir /opt/tacit \
    && cp target/release/tacit LICENSE-* /opt/tacit \
    && /opt/tacit/tacit models --copy-to /opt/tacit/models

FROM debian:trixie-slim
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl ffmpeg postgresql \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --home-dir /data tacit \
    && install --directory --owner tacit --mode 700 /data
COPY --from=build /opt/tacit /opt/tacit
ENV PATH=/opt/tacit:$PATH TACIT_DATA_DIR=/data TACIT_LISTEN=0.0.0.0:8080
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["tacit"]
CMD ["serve"]
