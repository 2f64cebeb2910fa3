"""A new folder on a test server, reached without beamcount's own storage code."""

import uuid

from tests.deploy.servers import BUCKET


class Folder:
    def __init__(self, server):
        self.server, self.env, self.prefix = server, server.env, f"{uuid.uuid4().hex}/"
        self.url = f"{server.root}/{self.prefix[:-1]}"

    def write(self, files):
        for name, content in files.items():
            self._put(self.prefix + name, content.encode() if isinstance(content, str) else content)

    def read(self, folder=""):
        """The content of each file below this folder, hidden ones too."""
        prefix = self.prefix + (folder and f"{folder}/")
        return {key.removeprefix(prefix): content for key, content in self._contents(prefix)}


class S3Folder(Folder):
    def __init__(self, server):
        import boto3

        super().__init__(server)
        session = boto3.Session("test", "test", region_name="us-east-1")
        self._bucket = session.resource("s3", endpoint_url=server.endpoint).Bucket(BUCKET)

    def write_public(self, name, content):
        self._bucket.put_object(Key=self.prefix + name, Body=content, ACL="public-read")

    def _put(self, key, content):
        self._bucket.put_object(Key=key, Body=content)

    def _contents(self, prefix):
        found = self._bucket.objects.filter(Prefix=prefix)
        return ((item.key, item.get()["Body"].read()) for item in found)


class GcsFolder(Folder):
    def __init__(self, server):
        from google.auth.credentials import AnonymousCredentials
        from google.cloud.storage import Client

        super().__init__(server)
        address = {"api_endpoint": server.endpoint}
        self._bucket = Client("test", AnonymousCredentials(), client_options=address).bucket(BUCKET)

    def write_encoded(self, name, content, encoding):
        blob = self._bucket.blob(self.prefix + name)
        blob.content_encoding = encoding
        with blob.open("wb") as file:
            file.write(content)

    def _put(self, key, content):
        with self._bucket.blob(key).open("wb") as file:
            file.write(content)

    def _contents(self, prefix):
        found = self._bucket.list_blobs(prefix=prefix)
        return ((blob.name, self._bucket.blob(blob.name).download_as_bytes()) for blob in found)


class HdfsFolder(Folder):
    def __init__(self, server):
        from hdfs import InsecureClient

        super().__init__(server)
        self.client = InsecureClient(server.endpoint, root=f"/{BUCKET}")

    def _put(self, key, content):
        self.client.write(key, content, overwrite=True)

    def _contents(self, prefix):
        if self.client.status(prefix, strict=False):
            for parent, _, names in self.client.walk(prefix):
                for path in (f"{parent}/{name}" for name in names):
                    with self.client.read(path) as file:
                        yield path.removeprefix(f"/{BUCKET}/"), file.read()
