#!/usr/bin/env bash
# A standalone Flink cluster and Beam's job server, on loopback.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/beamcount/flink
run=$cache/run
# A change of version or of the overrides gets a folder of its own.
dist=$cache/dist-$(cat "$here/pom.xml" "$here/JobServerJar.java" | cksum | cut -d' ' -f1)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
rest_port=8081
job_port=8099
processes=(jobmanager taskmanager-1 taskmanager-2 job-server)

usage() {
  cat <<END
usage: local-cluster.sh start|stop|flags|jar

  start  start the cluster, or those of its processes that are not running
  stop   end the processes that start began
  flags  print the Beam options that send a job to the cluster
  jar    print the path of a jar for --flink_job_server_jar

The first start or jar fetches about 200 MB. It needs Maven and JDK 17.
Logs and process ids are in $run.
END
}

die() {
  echo "local-cluster.sh: $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || die "$1 is not installed"
}

fetch() {
  need "$java"
  [[ -f $dist/job-server.jar ]] && return
  need mvn
  echo "Fetching Flink and Beam's runner into $dist" >&2
  mkdir -p "$cache"
  # Built aside, so that a fetch that is cut short is never taken for a whole one.
  local part
  part=$(mktemp -d "$cache/part.XXXXXX")
  if ! { mvn -B -q -f "$here/pom.xml" dependency:copy-dependencies "-DoutputDirectory=$part/lib" &&
    "$java" -cp "$part/lib/*" "$here/JobServerJar.java" "$part"; } >&2; then
    rm -rf "$part"
    die "could not fetch Flink and Beam's runner"
  fi
  rm -rf "$dist"
  mv "$part" "$dist"
}

# Ids are reused, so the process must also carry the mark that launch gave it.
running() {
  [[ -f $run/$1.pid ]] &&
    [[ $(ps -ww -o args= -p "$(<"$run/$1.pid")" 2>/dev/null) == *" -Dlog.file=$run/$1.log "* ]]
}

listening() {
  (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

launch() {
  local name=$1 package opens=()
  shift
  running "$name" && return
  for package in lang net io nio text time util util.concurrent util.concurrent.atomic \
    util.concurrent.locks; do
    opens+=("--add-opens=java.base/java.$package=ALL-UNNAMED")
  done
  mkdir -p "$run/tmp"
  # A process group of its own keeps a Ctrl-C in the caller's terminal from reaching it.
  set -m
  FLINK_CONF_DIR=$here nohup "$java" "-Dlog.file=$run/$name.log" "-Djava.io.tmpdir=$run/tmp" \
    -Dorg.slf4j.simpleLogger.showDateTime=true \
    -Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS \
    -XX:+UseParallelGC "${opens[@]}" --add-opens=java.base/sun.nio.ch=ALL-UNNAMED \
    -cp "$dist/job-server.jar" "$@" </dev/null >"$run/$name.log" 2>&1 &
  echo $! >"$run/$name.pid"
  set +m
}

ready() {
  listening $job_port &&
    [[ $(curl -s -m 2 --noproxy '*' "http://localhost:$rest_port/taskmanagers") == \
      *'"id":"taskmanager-'[12]*'"id":"taskmanager-'[12]* ]]
}

start() {
  need curl
  need ps
  running jobmanager || ! listening $rest_port || die "port $rest_port is in use"
  running job-server || ! listening $job_port || die "port $job_port is in use"
  fetch
  launch jobmanager -Xmx1g \
    org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint --configDir "$here"
  local name deadline=$((SECONDS + 120))
  for name in taskmanager-1 taskmanager-2; do
    launch $name -Xmx2g -XX:MaxDirectMemorySize=1g \
      org.apache.flink.runtime.taskexecutor.TaskManagerRunner --configDir "$here" \
      -D taskmanager.resource-id=$name
  done
  launch job-server -Xmx1g -Dbeamcount.clusterHasJars=true \
    org.apache.beam.runners.flink.FlinkJobServerDriver --flink-master localhost:$rest_port \
    --job-port $job_port --artifact-port 0 --expansion-port -1 --artifacts-dir "$run/tmp/artifacts"

  while sleep 0.5; do
    for name in "${processes[@]}"; do
      if ! running "$name"; then
        tail -n 20 "$run/$name.log" >&2
        stop
        die "$name ended; see $run/$name.log"
      fi
    done
    ready && break
    if ((SECONDS > deadline)); then
      stop
      die "the cluster did not come up; see the logs in $run"
    fi
  done
  echo "Flink is up at http://localhost:$rest_port" >&2
}

stop() {
  local name deadline=$((SECONDS + 10))
  for name in "${processes[@]}"; do
    if running "$name"; then kill "$(<"$run/$name.pid")" 2>/dev/null || true; fi
  done
  for name in "${processes[@]}"; do
    while running "$name"; do
      if ((SECONDS > deadline)); then kill -9 "$(<"$run/$name.pid")" 2>/dev/null || true; fi
      sleep 0.1
    done
    rm -f "$run/$name.pid"
  done
  rm -rf "$run/tmp"
}

# No path is among them, so an unquoted $(local-cluster.sh flags) is safe.
# BATCH_FORCED runs one stage at a time, so a job can finish in the one slot that a crash leaves.
# The cache keeps Python workers from one stage to the next.
flags() {
  echo --runner=FlinkRunner --flink_master=localhost:$rest_port --flink_version=1.20 \
    --job_endpoint=localhost:$job_port --environment_type=LOOPBACK --parallelism=2 \
    --execution_mode_for_batch=BATCH_FORCED --environment_cache_millis=5000
}

case "$#:${1-}" in
  1:start) start ;;
  1:stop) stop ;;
  1:flags) flags ;;
  1:jar)
    fetch
    echo "$dist/job-server.jar"
    ;;
  1:-h | 1:--help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
