"""What a user would write in place of each reader: the same library, and a Counter.

python -m benchmarks.plain_readers FORMAT FOLDER OUTPUT
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path


def _seen(page: str) -> str:
    from resiliparse.extract.html2text import extract_plain_text

    return extract_plain_text(page, list_bullets=False, alt_texts=False)


def texts(form: str, path: Path) -> Iterator[str]:
    match form:
        case "zip" | "epub":
            import zipfile

            archive = zipfile.ZipFile(path)
            for name in archive.namelist():
                if form == "zip":
                    yield archive.read(name).decode()
                elif name.endswith(".xhtml"):
                    yield _seen(archive.read(name).decode().replace("<title/>", ""))
        case "tar.gz":
            import tarfile

            with tarfile.open(path) as tar:
                yield from (tar.extractfile(member).read().decode() for member in tar)
        case "html":
            yield _seen(path.read_text())
        case "docx":
            import zipfile
            from xml.etree import ElementTree

            space = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
            root = ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))
            for paragraph in root.iter(f"{space}p"):
                yield "".join(run.text for run in paragraph.iter(f"{space}t"))
        case "pdf":
            import pypdfium2

            yield from (
                page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)
            )
        case "srt":
            yield from (cue.split("\n", 2)[2] for cue in path.read_text().split("\n\n") if cue)
        case "arrow":
            import pyarrow

            yield from pyarrow.ipc.open_stream(path).read_all()["text"].to_pylist()
        case "orc":
            from pyarrow import orc

            yield from orc.read_table(path, ["text"])["text"].to_pylist()
        case "avro":
            import fastavro

            with open(path, "rb") as file:
                yield from (row["text"] for row in fastavro.reader(file))
        case "xlsx":
            from python_calamine import load_workbook

            yield from (row[1] for row in load_workbook(path).get_sheet_by_index(0).to_python()[1:])
        case "wet.gz" | "warc.gz":
            from fastwarc.warc import ArchiveIterator

            with open(path, "rb") as file:
                pages = (record.reader.read().decode() for record in ArchiveIterator(file))
                yield from pages if form == "wet.gz" else map(_seen, pages)
        case "bz2":
            import indexed_bzip2

            with indexed_bzip2.open(path, parallelization=0) as file:
                while block := file.read(2**20) + file.readline():
                    yield block.decode()


if __name__ == "__main__":
    form, folder, output = sys.argv[1:]
    counts: Counter[str] = Counter()
    for path in Path(folder).iterdir():
        for text in texts(form, path):
            counts.update(text.split())
    Path(output).write_text("".join(f"{word}\t{counts[word]}\n" for word in sorted(counts)))
