# Beam's Python worker with beamcount installed. Build it from the root of the repository:
#   docker build -f deploy/flink/Dockerfile -t beamcount-worker .
# Both versions must be those of the machine that submits jobs.
ARG PYTHON_VERSION=3.11
ARG BEAM_VERSION=2.79.0
FROM apache/beam_python${PYTHON_VERSION}_sdk:${BEAM_VERSION}

ARG BEAM_VERSION
# The build writes beside the sources; the mount keeps both out of the image.
# Naming Beam stops pip from replacing the version that the image's entry point belongs to.
# Its extras are the clients for remote storage.
RUN --mount=type=bind,target=/src,rw \
    pip install --no-cache-dir /src "apache-beam[aws,gcp,hadoop]==${BEAM_VERSION}"
