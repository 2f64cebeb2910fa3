import java.io.*;
import java.nio.file.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/**
 * Writes a file with the Hadoop codec that the name of the output asks for.
 *
 * <p>Compress INPUT BYTES_PER_WRITE BUFFER_BYTES OUTPUT...
 */
public class Compress {
  public static void main(String[] args) throws IOException {
    byte[] text = Files.readAllBytes(Path.of(args[0]));
    int step = Integer.parseInt(args[1]);
    Configuration conf = new Configuration();
    conf.set("io.compression.codec.snappy.buffersize", args[2]);
    conf.set("io.compression.codec.lz4.buffersize", args[2]);
    for (int n = 3; n < args.length; n++) {
      var codec = new CompressionCodecFactory(conf).getCodec(new org.apache.hadoop.fs.Path(args[n]));
      try (OutputStream out = codec.createOutputStream(new FileOutputStream(args[n]))) {
        for (int at = 0; at < text.length; at += step) {
          out.write(text, at, Math.min(step, text.length - at));
        }
      }
    }
  }
}
