import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.expr.ExprEditor;
import javassist.expr.MethodCall;

/**
 * Writes DIR/job-server.jar, which starts Beam's job server from the jars in DIR/lib.
 *
 * <p>The jar also overrides three of Beam's classes, each changed in one call for which Beam has no
 * option. Javassist comes with Flink.
 */
public class JobServerJar {
  public static void main(String[] args) throws Exception {
    Path dir = Path.of(args[0]);
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.putValue("Manifest-Version", "1.0");
    main.putValue("Main-Class", "org.apache.beam.runners.flink.FlinkJobServerDriver");
    main.putValue("Add-Opens", "java.base/java.lang java.base/java.util");
    try (Stream<Path> jars = Files.list(dir.resolve("lib"))) {
      main.putValue(
          "Class-Path",
          jars.map(jar -> "lib/" + jar.getFileName()).sorted().collect(Collectors.joining(" ")));
    }

    try (OutputStream file = Files.newOutputStream(dir.resolve("job-server.jar"));
        JarOutputStream jar = new JarOutputStream(file, manifest)) {
      // Beam's gRPC servers have no authentication. They announce localhost, but listen on every
      // interface. This keeps them on loopback.
      override(
          jar,
          "org.apache.beam.sdk.fn.server.ServerFactory$InetSocketAddressServerFactory",
          "NettyServerBuilder.forPort",
          "$_ = org.apache.beam.vendor.grpc.v1p69p0.io.grpc.netty.NettyServerBuilder.forAddress("
              + "new java.net.InetSocketAddress(java.net.InetAddress.getLoopbackAddress(), $1));");
      // Each task manager numbers its workers from 1. When two share a pool, as with LOOPBACK, one
      // stops the other's worker, and the job fails or hangs. The process id tells them apart.
      override(
          jar,
          "org.apache.beam.runners.fnexecution.control.DefaultJobBundleFactory",
          "IdGenerator.getId",
          "$_ = String.valueOf(java.lang.management.ManagementFactory.getRuntimeMXBean().getPid())"
              + ".concat(\".\").concat($proceed());");
      // Beam uploads its whole class path with each job, which the local cluster already has.
      override(
          jar,
          "org.apache.beam.runners.flink.FlinkJobInvoker",
          "PipelineResources.detectClassPathResourcesToStage",
          "$_ = Boolean.getBoolean(\"beamcount.clusterHasJars\")"
              + " ? (java.util.List) new java.util.ArrayList() : $proceed($$);");
    }
  }

  private static void override(JarOutputStream jar, String className, String call, String code)
      throws Exception {
    CtClass type = ClassPool.getDefault().get(className);
    type.instrument(
        new ExprEditor() {
          @Override
          public void edit(MethodCall found) throws CannotCompileException {
            if ((found.getClassName() + "." + found.getMethodName()).endsWith("." + call)) {
              found.replace(code);
            }
          }
        });
    if (!type.isModified()) {
      throw new IllegalStateException(className + " no longer calls " + call);
    }
    jar.putNextEntry(new JarEntry(className.replace('.', '/') + ".class"));
    jar.write(type.toBytecode());
  }
}
