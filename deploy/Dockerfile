# Build from the repository's root: docker build -f deploy/Dockerfile -t agent-reach .
FROM node:24-bookworm-slim

# The programs that the built-in playbooks call, except kubectl, whose version must match your cluster's.
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    bubblewrap ca-certificates curl git iproute2 openssl postgresql-client procps tini \
  && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/agent-reach
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts && npm cache clean --force
COPY dist dist
COPY playbooks playbooks
RUN ln -s /opt/agent-reach/dist/cli.js /usr/local/bin/agent-reach \
  && install -d -o node -g node -m 0700 /var/lib/agent-reach \
  && install -d /etc/agent-reach/playbooks

USER node
WORKDIR /etc/agent-reach
# A host name is part of an incident's identity, and each new container has another.
ENV AGENT_REACH_STATE_DIR=/var/lib/agent-reach AGENT_REACH_MACHINE=container
VOLUME /var/lib/agent-reach
EXPOSE 8080
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/healthz"]

# tini reaps what a timed-out command leaves behind.
ENTRYPOINT ["tini", "--", "agent-reach"]
CMD ["serve", "playbooks", "--host", "0.0.0.0"]
