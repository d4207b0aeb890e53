# Everything that building, testing and linting need, so that no script has to become root later.
ARG BASE=debian:13
FROM --platform=linux/amd64 ${BASE}

COPY scripts/setup /tmp/setup
RUN /tmp/setup test sanitize lint \
    && apt-get -qy --no-install-recommends install ca-certificates clangd-19 less openssh-client \
    && rm -rf /tmp/setup /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && useradd --create-home --shell /bin/bash --uid 1000 railyard
USER railyard
