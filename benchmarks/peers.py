"""The same counts from other engines: file in, sorted TSV out.

python peers.py {clickhouse,duckdb,polars,nltk,textbook} QUERY INPUT OUTPUT [LIST | BEAM OPTION...]
"""

import heapq
import sys
from pathlib import Path

TOTAL = "'Total Characters in file are '"
_CELLS = [("o", "r", "c"), ("r - o", "r", "n - c"), ("c - o", "n - r", "c")]
_CELLS += [("n - r - c + o", "n - r", "n - c")]
_TERMS = (f"if({o} > 0, ({o}) * log(({o}) * n / ({r}) / ({c})), 0)" for o, r, c in _CELLS)
G2 = f"if(o * n < r * c, -2, 2) * ({' + '.join(_TERMS)})"
SIZES = {"bigrams": 2, "phrases": 2, "trigrams": 3}


def clickhouse(query: str, source: str, target: str, entries: str = "") -> None:
    from chdb.session import Session

    chdb = Session()

    lines = {
        ".jsonl": f"select text line from file('{source}', JSONEachRow, 'text String')",
        ".parquet": f"select text line from file('{source}', Parquet)",
        ".csv": f"select text line from file('{source}', CSVWithNames, 'id Int64, text String')",
        ".files": f"select line from file('{source}/*/*', LineAsString)",
    }.get(Path(source).suffix, f"select line from file('{source}', LineAsString)")
    rows = f"(select splitByWhitespace(line) t from ({lines}))"
    keys, where, order = "t", "", "w"
    if size := SIZES.get(query):
        slices = [
            f"arraySlice(t, {at + 1}, greatest(length(t) - {size - 1}, 0))" for at in range(size)
        ]
        if size == 2:
            slices = ["arrayPopBack(t)", "arrayPopFront(t)"]
        names, spaced = ", ".join("abc"[:size]), ", ' ', ".join("abc"[:size])
        keys = f"arrayMap(({names}) -> concat({spaced}), {', '.join(slices)})"
    if entries:
        where = f"where w in (select line from file('{entries}', LineAsString))"
    if query == "top":
        order = "count() desc, w limit 100"
    if query == "pattern":
        rows = f"(select alphaTokens(line) t from ({lines}))"
    if query == "keywords":
        rows = f"(select arrayMap(x -> trimBoth(x), splitByChar(',', line)) t from ({lines}))"
        where = "where w != ''"
    select = f"select arrayJoin({keys}) w, count() from {rows} {where} group by w order by {order}"
    if query == "docs":
        select = f"""select w, count(), countIf(nth = 1) from {rows}
                     array join t as w, arrayEnumerateUniq(t) as nth group by w order by w"""
    if query == "chars":
        size_of = "if(isValidASCII(line), length(line), lengthUTF8(normalizeUTF8NFC(line)))"
        select = f"select {TOTAL}, sum({size_of}) from ({lines})"
    if query == "code-points":
        select = f"select {TOTAL}, sum(lengthUTF8(line)) from ({lines})"
    if query == "by":
        records = f"file('{source}', JSONEachRow, 'group String, text String')"
        select = f"""select `group` g, arrayJoin(splitByWhitespace(text)) w, count() from {records}
                     group by g, w order by g, w"""
    if query == "collocations":
        chdb.query(f"""create table pairs engine = Memory as select a, b, count() o from {rows}
                       array join arrayPopBack(t) as a, arrayPopFront(t) as b group by a, b""")
        select = f"""select concat(a, ' ', b) w, o, {G2} g2, 14 + log2(2 * o / (r + c)) from pairs
                     join (select a, toFloat64(sum(o)) r from pairs group by a) firsts using a
                     join (select b, toFloat64(sum(o)) c from pairs group by b) seconds using b
                     cross join (select toFloat64(sum(o)) n from pairs) whole order by g2 desc, w"""
    if query == "compare":
        sides = " union all ".join(
            f"select arrayJoin(splitByWhitespace(line)) w, {side} s "
            f"from file('{path}', LineAsString)"
            for side, path in enumerate((entries, source))
        )
        chdb.query(f"""create table words engine = Memory as
                       select w, sum(s) o, toFloat64(count()) c from ({sides}) group by w""")
        ratio = (
            "log2(greatest(toFloat64(o), 0.5) / r / (greatest(toFloat64(c - o), 0.5) / (n - r)))"
        )
        select = f"""select w, o, toInt64(c - o), {G2} g2, {ratio} from words
                     cross join (select toFloat64(sum(o)) r, sum(c) n from words) whole
                     order by g2 desc, w"""
    if query == "merge":
        parts = f"file('{source}/*/part-*', TSVRaw, 'w String, n Int64')"
        select = f"select w, sum(n) from {parts} group by w order by w"
    chdb.query(f"""insert into function file('{target}', TSVRaw) {select}
                   settings short_circuit_function_evaluation = 'force_enable',
                            format_tsv_null_representation = ''""")


def duckdb(query: str, source: str, target: str, entries: str = "") -> None:
    import duckdb

    def lines_of(path: str) -> str:
        return f"""read_csv('{path}', columns={{'text': 'VARCHAR'}}, delim=chr(1), quote='',
                            escape='', header=false, auto_detect=false, strict_mode=false)"""

    lines, text = lines_of(source), "replace(text, chr(9), ' ')"
    if source.endswith(".jsonl"):
        lines = f"read_ndjson('{source}', columns={{'text': 'VARCHAR'}})"
        text = f"replace({text}, chr(10), ' ')"
    keys = f"select unnest(string_split({text}, ' ')) w from {lines}"
    if size := SIZES.get(query):
        spaced = " || ' ' || ".join(f"unnest(t[{at + 1}:{at - size}])" for at in range(size))
        tokens = f"list_filter(string_split({text}, ' '), lambda x: x <> '')"
        keys = f"select {spaced} w from (select {tokens} t from {lines}) where len(t) >= {size}"
    if query == "keywords":
        keys = f"select trim(unnest(string_split(text, ',')), ' ') w from {lines}"
    where = f"w in (from {lines_of(entries)})" if entries else "w <> ''"
    order = "count(*) desc, w limit 100" if query == "top" else "w"
    select = f"select w, count(*) from ({keys}) where {where} group by w order by {order}"
    if query in ("chars", "code-points"):
        text = "nfc_normalize(text)" if query == "chars" else "text"
        select = f"select {TOTAL}, sum(length({text})) from {lines}"
    duckdb.sql(f"copy ({select}) to '{target}' (header false, delimiter '\t', quote '')")


def polars(query: str, source: str, target: str) -> None:
    import polars as pl

    lines, line, t = pl.scan_lines(source, name="l"), pl.col("l"), pl.col("t")
    if query == "words":
        keys = lines.select(w=line.str.replace_all("\t", " ", literal=True).str.split(" "))
        keys = keys.explode("w").filter(pl.col("w") != "")
    else:
        keys = lines.select(t=line.str.extract_all(r"[^ \t]+")).filter(t.list.len() > 1)
        keys = keys.select(a=t.list.head(t.list.len() - 1), b=t.list.slice(1)).explode("a", "b")
        keys = keys.select(w=pl.col("a") + " " + pl.col("b"))
    counts = keys.group_by("w").len().sort("w")
    counts.sink_csv(target, separator="\t", include_header=False, quote_style="never")


def nltk(_: str, source: str, target: str) -> None:
    """The top pairs by log-likelihood. NLTK's own marginals are of words, so it is given ours."""
    from nltk import FreqDist, bigrams
    from nltk.metrics import BigramAssocMeasures

    with open(source, encoding="utf-8", newline="\n") as file:
        pairs = FreqDist(pair for line in file for pair in bigrams(line.split()))
    firsts, seconds, total = FreqDist(), FreqDist(), pairs.N()
    for (first, second), count in pairs.items():
        firsts[first] += count
        seconds[second] += count
    scored = (
        (BigramAssocMeasures.likelihood_ratio(count, (firsts[a], seconds[b]), total), a, b, count)
        for (a, b), count in pairs.items()
    )
    above = (row for row in scored if row[3] * total > firsts[row[1]] * seconds[row[2]])
    with open(target, "w", encoding="utf-8") as file:
        file.writelines(f"{a} {b}\t{n}\t{g2}\n" for g2, a, b, n in heapq.nlargest(100, above))


def textbook(query: str, source: str, target: str, *beam_args: str) -> None:
    """Beam's own way: an element for each word. Its output is not sorted."""
    import apache_beam as beam

    from beamcount.pipelines.run.choosing import choose

    def keys(line: str) -> list[str]:
        words = list(filter(None, line.replace("\t", " ").split(" ")))
        return words if query == "words" else list(map(" ".join, zip(words, words[1:])))  # noqa: B905, RUF007

    runner = choose(beam_args or ["--direct_running_mode=multi_processing"])
    lines = runner.pipeline | beam.io.ReadFromText(source)
    counts = lines | beam.FlatMap(keys) | beam.Map(lambda key: (key, 1)) | beam.CombinePerKey(sum)
    rows = counts | beam.MapTuple(lambda key, count: f"{key}\t{count}")
    rows | beam.io.WriteToText(f"{target}/part")
    runner.run(target)


if __name__ == "__main__":
    engine, *arguments = sys.argv[1:]
    {f.__name__: f for f in (clickhouse, duckdb, polars, nltk, textbook)}[engine](*arguments)
