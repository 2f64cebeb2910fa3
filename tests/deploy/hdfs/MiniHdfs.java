import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS in the folder DIR until standard input ends. DIR/port gets the WebHDFS port. */
public class MiniHdfs {
  public static void main(String[] args) throws Exception {
    Path dir = Path.of(args[0]);
    Configuration conf = new Configuration();
    // Small blocks, so that small test files cross block boundaries.
    conf.set("dfs.blocksize", "1m");
    // Closing a file polls for its last block, by default after 400 ms.
    conf.set("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "5");
    conf.set("dfs.client.block.write.locateFollowingBlock.retries", "12");
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf, new File(args[0], "dfs")).build();
    cluster.waitActive();
    int port = cluster.getNameNode().getHttpAddress().getPort();
    Files.move(Files.writeString(dir.resolve("port.part"), "" + port), dir.resolve("port"));
    System.in.readAllBytes();
    System.exit(0);
  }
}
