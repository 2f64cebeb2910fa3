# A Flink cluster of two task managers, each with a pool of Python workers beside it.
#
#   export BEAMCOUNT_DATA=/absolute/path/to/data
#   docker compose -f deploy/flink/compose.yaml up --build --detach
#   beamcount words "$BEAMCOUNT_DATA/in" -o "$BEAMCOUNT_DATA/out" \
#     --runner=FlinkRunner --flink_master=localhost:8081 --flink_version=1.20 \
#     --flink_job_server_jar="$(deploy/flink/local-cluster.sh jar)" \
#     --environment_type=EXTERNAL --environment_config=localhost:50000 \
#     --shared-files --artifacts_dir="$BEAMCOUNT_DATA/.artifacts" \
#     --parallelism=2 --execution_mode_for_batch=BATCH_FORCED --environment_cache_millis=5000
name: beamcount

# Mounted at the same path everywhere, so that a path means the same inside and out.
x-data: &data
  type: bind
  source: ${BEAMCOUNT_DATA:?set it to the absolute path of the folder for input and output}
  target: ${BEAMCOUNT_DATA}

x-flink: &flink
  # The version in pom.xml, which the job server is built from.
  image: flink:1.20.3-java17
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 1
      taskmanager.memory.process.size: 4g
      taskmanager.memory.task.off-heap.size: 768m
      taskmanager.memory.managed.size: 512m
      taskmanager.memory.jvm-metaspace.size: 512m
      restart-strategy.type: exponential-delay
      restart-strategy.exponential-delay.attempts-before-reset-backoff: 3

x-taskmanager: &taskmanager
  <<: *flink
  command: taskmanager
  depends_on: [jobmanager]
  # Workers fetch staged files through their task manager.
  volumes: [*data]

x-workers: &workers
  build:
    context: ../..
    dockerfile: deploy/flink/Dockerfile
    args:
      PYTHON_VERSION: ${PYTHON_VERSION:-3.11}
      BEAM_VERSION: ${BEAM_VERSION:-2.79.0}
  command: [--worker_pool]
  volumes: [*data]

services:
  jobmanager:
    <<: *flink
    command: jobmanager
    # Whoever reaches this port can run code on the cluster.
    ports: ["127.0.0.1:8081:8081"]

  taskmanager-1: *taskmanager
  taskmanager-2: *taskmanager

  # A task manager and its workers find each other on localhost, so they share a network stack.
  workers-1:
    <<: *workers
    network_mode: service:taskmanager-1
  workers-2:
    <<: *workers
    network_mode: service:taskmanager-2
