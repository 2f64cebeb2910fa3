import gzip
import io
import json

from apache_beam.io.filesystem import FileMetadata, FileSystem

from beamcount.pipelines import words

FILES = {}


class Upload(io.BytesIO):
    def close(self):
        if not self.closed:
            FILES[self.url] = self.getvalue()
        super().close()


class InMemory(FileSystem):
    """Beam finds a file system by its being a subclass."""

    join = split = mkdirs = has_dirs = copy = last_updated = checksum = metadata = None

    @classmethod
    def scheme(cls):
        return "memory"

    def _list(self, prefix):
        return [FileMetadata(url, self.size(url)) for url in FILES if url.startswith(prefix)]

    def open(self, url, **_):
        return io.BytesIO(FILES[url])

    def create(self, url, **_):
        upload = Upload()
        upload.url = url
        return upload

    def rename(self, sources, targets):
        FILES.update(zip(targets, map(FILES.pop, sources), strict=True))

    def delete(self, urls):
        for url in urls:
            del FILES[url]

    def exists(self, url):
        return url in FILES

    def size(self, url):
        return len(FILES[url])


def test_any_file_system_that_beam_knows_works():
    inputs = {"memory://b/in/a": b"x y", "memory://b/in/d/b.gz": gzip.compress(b"x")}
    FILES.update(inputs | {"memory://b/out/part-r-00001": b"old\t1\n"})
    words.run("memory://b/in", "memory://b/out", overwrite=True, workers=1)
    assert json.loads(FILES.pop("memory://b/out/_SUCCESS"))["parts"].keys() == {"part-r-00000"}
    assert inputs | {"memory://b/out/part-r-00000": b"x\t2\ny\t1\n"} == FILES
