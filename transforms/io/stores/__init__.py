"""Files by path or URL: this machine, Cloud Storage, S3 and HDFS."""
