# docker build -t npuscope .        See docs/install.md for running it.
FROM debian:12 AS build
WORKDIR /src
# The tools come first, so that a change to the source does not install them again.
COPY scripts/install-tools scripts/python scripts/
COPY package.json package-lock.json ./
RUN scripts/install-tools --package
COPY . .
RUN scripts/package deb

FROM debian:12-slim
COPY --from=build /src/build/packages/*.deb /tmp/npuscope/
# A fixed id, so that a folder of the host can be given to it.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/npuscope --no-create-home \
      --shell /usr/sbin/nologin npuscope \
    && apt-get update \
    && apt-get install -y --no-install-recommends /tmp/npuscope/*.deb ca-certificates curl \
    && rm -rf /tmp/npuscope /var/lib/apt/lists/*

USER 10001:10001
WORKDIR /var/lib/npuscope
ENV NPUSCOPE_DATA=/var/lib/npuscope
ENV NPUSCOPE_LISTEN=0.0.0.0:8710
ENV NPUSCOPE_AUTH=true
VOLUME /var/lib/npuscope
EXPOSE 8710
# With TLS, the certificate is not for this address; the check sends no secret.
HEALTHCHECK --start-period=30s CMD curl --fail --silent --insecure --noproxy '*' "http${NPUSCOPE_TLS_CERT:+s}://127.0.0.1:${NPUSCOPE_LISTEN##*:}${NPUSCOPE_BASE_PATH%/}/api/v1/health" || exit 1
ENTRYPOINT ["npuscope"]
CMD ["serve"]
