FROM rust:1.95-bookworm AS source
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .

# The scenarios, against the browser that WEBDRIVER names.
FROM source AS scenarios
CMD ["sh", "-c", "./dev scenario --webdriver \"$WEBDRIVER\""]

FROM source AS build
RUN cargo build --release --locked -p goalpost

# The model can run only what is installed here. Build your project's toolchain on top of this image.
FROM debian:bookworm-slim AS goalpost
# /data is open to every user, as Compose runs the image as whoever owns the workspace.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /data/home goalpost \
    && install -d -m 0777 /data /data/goalpost /data/home /workspace \
    && install -m 0666 /dev/null /data/goalpost/config.toml
COPY --from=build /src/target/release/goalpost /usr/local/bin/
ENV HOME=/data/home \
    GOALPOST_DATA_DIR=/data/goalpost \
    GOALPOST_CONFIG=/data/goalpost/config.toml \
    GOALPOST_CONTAINER=true
USER 1000:1000
WORKDIR /workspace
VOLUME /data
EXPOSE 4625
ENTRYPOINT ["goalpost"]
CMD ["serve", "--listen", "0.0.0.0:4625", "--no-open"]
