<?xml version="1.0" encoding="UTF-8"?>
<!-- The class path of local-cluster.sh: Flink, Beam's runner for it, and the job server. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>beamcount</groupId>
  <artifactId>local-cluster</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <!-- Tested as a pair, with the Python SDK 2.79. Keep compose.yaml and the script's flags in step. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-1.20</artifactId>
      <version>2.77.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-runtime-web</artifactId>
      <version>1.20.3</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.16</version>
    </dependency>
  </dependencies>
</project>
