import json
import re

import pytest

from tests.tiny import RECORDS, as_results, record_of
from zero_ner.conll import format_conll, spans_of_tags
from zero_ner.jsonl import format_jsonl
from zero_ner.label_files import read_labels
from zero_ner.readers import read_records
from zero_ner.records import Entity, Record
from zero_ner.terminal import format_highlighted
from zero_ner.writers import write_output


@pytest.fixture
def read(tmp_path):
    def read(name, content, labelled=True, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_records(str(path), labelled=labelled, **options)

    return read


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("first", ["Orla Venn moved to Tromsø.", "“Café” costs €3", "é", "ñ½§¶"])
def test_text_as_editors_save_it(read, first, encoding, newline):
    content = f"{first}{newline}{newline}Ivo{newline}".encode(encoding)
    assert [r.text for r in read("a.TXT", content, False, lines=True)] == [first, "", "Ivo"]
    assert [r.text for r in read("a.txt", content, False)] == [f"{first}\n\nIvo\n"]


@pytest.mark.parametrize("text", ["🎉🎉 ✓✓ →→", "她明天去成都", "a\u2028b\x1b[0m ø", "│┼─┤°±", "Ã"])
def test_odd_utf8_is_not_taken_for_another_encoding(read, text):
    assert [record.text for record in read("a.txt", text, False, lines=True)] == [text]


def test_an_encoding_can_be_named(read):
    assert read("a.txt", "札幌".encode("sjis"), False, encoding="sjis")[0].text == "札幌"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("I-dish I-dish B-dish O I-city", [(0, 2, "dish"), (2, 3, "dish"), (4, 5, "city")]),
        ("U-city B-dish L-dish O B-ship", [(0, 1, "city"), (1, 3, "dish"), (4, 5, "ship")]),
        ("S-city B-dish E-dish I-dish", [(0, 1, "city"), (1, 3, "dish"), (3, 4, "dish")]),
        ("B-a-b I-a-b I-c", [(0, 2, "a-b"), (2, 3, "c")]),
    ],
)
def test_tag_schemes(tags, expected):
    assert spans_of_tags(tags.split()) == expected


def test_conll_columns_and_document_starts(read):
    content = "-DOCSTART- -X- -X- O\n\nLyon N X B-city\n \n\n#\tO\t\nSaid\tB-port city"
    records = read("a.txt", content)
    assert [(record.text, record.entities) for record in records] == [
        ("Lyon", [Entity(0, 4, "city")]),
        ("# Said", [Entity(2, 6, "port city")]),
    ]


@pytest.mark.parametrize(
    ("name", "formatter"), [("a.conll", format_conll), ("a.jsonl", format_jsonl)]
)
def test_what_is_written_reads_back(read, name, formatter):
    records = [*RECORDS, record_of("[Ivo|first name] [Orla|first name] e-mailed")]
    found = read(name, "".join(formatter(record, as_results(record)) for record in records))
    assert [(r.text, r.entities) for r in found] == [(r.text, r.entities) for r in records]


def test_conll_output_splits_a_token_only_for_an_entity():
    record = record_of("[Lyon|city]-based e-mail")
    assert format_conll(record, as_results(record)) == "Lyon\tB-city\n-based\tO\ne-mail\tO\n\n"


def test_entities_as_people_write_them(read):
    entities = [{"start": 2, "end": 8, "label": "city"}, [3, 7, "city"]]
    (record,) = read("a.jsonl", json.dumps({"text": "To Lyon !", "entities": entities}) + "\n\n")
    assert record.entities == [Entity(3, 7, "city")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '\n{"text": ', "line 2: not valid JSON"),
        ("a.jsonl", "[1]", "expected an object"),
        ("a.jsonl", '{"body": "x"}', "Name one of ['body'] with --column"),
        ("a.jsonl", '{"text": null}', "holds null"),
        ("a.jsonl", '{"text": "x"}', 'no list of "entities"'),
        ("a.jsonl", '{"text": "x", "entities": [[0, 2, "a"]]}', "0-2 is not a span"),
        ("a.jsonl", '{"text": "x", "entities": ["x"]}', "needs whole numbers"),
        (
            "a.jsonl",
            '{"text": "x", "entities": [{"start": 0, "end": 1, "label": "a", "word": "y"}]}',
            "the text at 0-1 is 'x'",
        ),
        ("a.jsonl", "", "holds no records"),
        ("a.conll", "Lyon B-city\nsoon\n", "line 2: expected a CoNLL token"),
        ("a.conll", "Lyon city\n", "line 1"),
        ("a.txt", b"PK\x03\x04\x00\x00\x00", "binary"),
        ("a.pdf", "%PDF", ".pdf is not a known kind"),
    ],
)
def test_bad_input_is_named(read, name, content, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(name, content)


def test_control_codes_stay_text():
    record = record_of("\x1b[2J\x9b\ud800 [Ivo\x07|a\x1bb]".replace("[2J", "c"))
    assert (
        format_highlighted(record, as_results(record))
        == "\\x1bc\\x9b\\ud800 [Ivo\\x07 | a\\x1bb]\n"
    )
    line = format_jsonl(record, [])
    assert line.isascii()
    assert json.loads(line)["text"] == record.text


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(TypeError):
        write_output((format_jsonl(Record(t), []) for t in ("a", {1})), str(tmp_path / "out.jsonl"))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.jsonl": "old"}


@pytest.mark.parametrize(
    "content", ["\ufeffcity\r\n\r\n port name \r\n", "city, port name,", '["city", "port name"]']
)
def test_label_files(tmp_path, content):
    (tmp_path / "labels.txt").write_bytes(content.encode())
    assert read_labels(str(tmp_path / "labels.txt")) == ["city", "port name"]
