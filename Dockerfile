# A team's aboard server. docs/team-server.md says how to run it.

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --bin aboard

# To take a release's program and compile nothing: --build-context programs=FOLDER
FROM scratch AS programs
COPY --from=build /source/target/release/aboard /

FROM debian:bookworm-slim
# The certificates are for PostgreSQL, and curl is for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/aboard aboard \
    && install -d -o aboard -g aboard -m 0700 /var/lib/aboard
COPY --from=programs /aboard /usr/local/bin/aboard

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /var/lib/aboard
EXPOSE 7410
# The second request is for a server with its own TLS, whose certificate does not name this address.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD curl --fail --silent --noproxy '*' http://127.0.0.1:7410/healthz \
    || curl --fail --silent --noproxy '*' --insecure https://127.0.0.1:7410/healthz || exit 1
ENTRYPOINT ["aboard", "serve", "--team", "--listen", "0.0.0.0:7410", "--data", "/var/lib/aboard"]
