import gzip
import zipfile

import pytest

from label_embeddings import embed
from label_embeddings.lookup import VECTOR_URLS

ROWS = "music 1 0\ngenre 0 3\nprogramming_language 5 5\nlanguage 1 1\nblank 0 0\n"
NUMBERBATCH = "6 2\n/c/de/music 9 9\n" + "".join(f"/c/en/{row}\n" for row in ROWS.splitlines())


def write(path, content):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("glove.1d.txt", "music 7\n")
            archive.writestr("glove.2d.txt", content)
    else:
        path.write_bytes(
            gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode()
        )
    return path


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "v.zip"])
@pytest.mark.parametrize("content", [ROWS, NUMBERBATCH, "\ufeff" + ROWS.replace("\n", " \r\n\r\n")])
def test_every_form_of_file_and_label(tmp_path, name, content):
    labels = ["Music", "music genre", "music_genre", "MusicGenre", "programming language"]
    vectors = embed(labels, "glove", vectors_file=write(tmp_path / name, content))
    assert vectors.tolist() == [[1, 0], [0.5, 1.5], [0.5, 1.5], [0.5, 1.5], [5, 5]]


@pytest.mark.parametrize("label", ["programlang", "blank"])
def test_an_unknown_label_is_named_and_can_be_reworded(tmp_path, label):
    file = write(tmp_path / "v.txt", ROWS)
    with pytest.raises(ValueError, match=f"no word of '{label}'"):
        embed(["music", label], vectors_file=file)
    assert embed({label: "language"}, vectors_file=file).tolist() == [[1, 1]]


def test_a_skipped_word_is_reported(tmp_path, caplog):
    assert embed(["folk music"], vectors_file=write(tmp_path / "v.txt", ROWS)).tolist() == [[1, 0]]
    assert "folk" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"music 1 0\ngenre 1\n", "line 2: expected 2"),
        ("v.txt", b"<html> not found", "line 1: expected a word and then numbers"),
        ("v.txt", b"", "no word vectors"),
        ("v.gz", gzip.compress(ROWS.encode())[:20], "damaged"),
        ("v.zip", b"music 1 0", "damaged"),
    ],
    ids=range(5),
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        embed(["genre"], vectors_file=tmp_path / name)


def test_the_official_file_is_fetched_once(file_server, monkeypatch):
    monkeypatch.setitem(VECTOR_URLS, "numberbatch", f"{file_server.url}/v.txt.gz")
    with pytest.raises(OSError, match=r"Could not download.*vectors_file"):
        embed(["music"], "numberbatch")
    served = write(file_server.folder / "v.txt.gz", NUMBERBATCH)
    assert embed(["music"], "numberbatch").tolist() == [[1, 0]]
    served.unlink()
    assert embed(["genre"], "numberbatch").tolist() == [[0, 3]]
