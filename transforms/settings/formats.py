"""The formats that can be read. Each is the module of its name in io/readers/formats/."""

from typing import Literal, NamedTuple


class Format(NamedTuple):
    title: str
    suffixes: str  # Before that of any compression.
    gives: Literal["lines", "records", "members"]


INPUT_FORMATS = {
    "text": Format("plain text", "", "lines"),
    "jsonl": Format("JSON Lines", ".jsonl .ndjson", "records"),
    "json": Format("JSON", ".json", "records"),
    "csv": Format("CSV", ".csv", "records"),
    "tsv": Format("TSV", ".tsv", "records"),
    "parquet": Format("Parquet", ".parquet", "records"),
    "arrow": Format("Arrow", ".arrow .arrows .feather .ipc", "records"),
    "avro": Format("Avro", ".avro", "records"),
    "orc": Format("ORC", ".orc", "records"),
    "xlsx": Format("Excel", ".xlsx .xlsm", "records"),
    "warc": Format("WARC", ".warc .wet", "records"),
    "html": Format("HTML", ".html .htm .xhtml", "lines"),
    "epub": Format("EPUB", ".epub", "lines"),
    "docx": Format("Word", ".docx", "lines"),
    "pdf": Format("PDF", ".pdf", "lines"),
    "subtitles": Format("subtitles", ".srt .vtt", "lines"),
    "zip": Format("zip", ".zip", "members"),
    "tar": Format("tar", ".tar", "members"),
}
