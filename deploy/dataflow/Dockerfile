# One image for the Flex Template's launcher and for its workers. build.sh builds it.
ARG PYTHON_VERSION=3.11
ARG BEAM_VERSION=2.79.0
FROM gcr.io/dataflow-templates-base/python311-template-launcher-base AS launcher

# The entry point stays Beam's, for workers. Dataflow starts the launcher by its path.
FROM apache/beam_python${PYTHON_VERSION}_sdk:${BEAM_VERSION}
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/

ARG BEAM_VERSION
# Naming Beam stops pip from replacing the version that the entry point belongs to.
RUN --mount=type=bind,target=/src,rw \
    pip install --no-cache-dir /src "apache-beam[aws,gcp,hadoop]==${BEAM_VERSION}"
COPY deploy/dataflow/launcher.py /template/launcher.py

ARG IMAGE
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launcher.py BEAMCOUNT_IMAGE=${IMAGE}
