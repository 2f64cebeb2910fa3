# Flink's settings for local-cluster.sh.

# Nothing here has authentication, so every port stays on loopback.
rest.address: localhost
rest.bind-address: localhost
rest.port: 8081
jobmanager.rpc.address: localhost
jobmanager.bind-host: localhost
taskmanager.host: localhost
taskmanager.bind-host: localhost

# A job outlives a lost task manager, and one that keeps failing still ends in seconds.
restart-strategy.type: exponential-delay
restart-strategy.exponential-delay.initial-backoff: 500 ms
restart-strategy.exponential-delay.max-backoff: 2 s
restart-strategy.exponential-delay.backoff-multiplier: 2
restart-strategy.exponential-delay.attempts-before-reset-backoff: 4
# A dead process refuses the next heartbeat, so the timeout is only for one that hangs.
heartbeat.interval: 500 ms
heartbeat.timeout: 20 s
heartbeat.rpc-failure-threshold: 1
slot.request.timeout: 30 s
# The REST API serves fresh byte counts.
metrics.fetcher.update-interval: 500 ms

# Flink's own start scripts work these out from one total. They match the JVM flags in the script.
taskmanager.numberOfTaskSlots: 1
taskmanager.cpu.cores: 1
taskmanager.memory.framework.heap.size: 128 mb
taskmanager.memory.task.heap.size: 1920 mb
taskmanager.memory.framework.off-heap.size: 128 mb
taskmanager.memory.task.off-heap.size: 768 mb
taskmanager.memory.network.min: 128 mb
taskmanager.memory.network.max: 128 mb
taskmanager.memory.managed.size: 512 mb
taskmanager.memory.jvm-metaspace.size: 256 mb
taskmanager.memory.jvm-overhead.min: 256 mb
taskmanager.memory.jvm-overhead.max: 256 mb
