"""A compressed or archived file reads as the plain one, and a damaged one never as another."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest


def make_table(rows):
    numbers = random.Random(0)
    lines = (f"{numbers.random()},{row % 7},{'ab'[row % 2]}\n" for row in range(rows))
    return ("size,day,kind\n" + "".join(lines)).encode()


TABLE = make_table(200)


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tar_of(files, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", format=form) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            entry.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress, "zst": zstd}
ARCHIVERS = {
    "zip": zip_of,
    "stored.zip": lambda files: zip_of(files, zipfile.ZIP_STORED),
    "tar": tar_of,
    "gnu.tar": lambda files: tar_of(files, tarfile.GNU_FORMAT),
    **{f"tar.{end}": lambda files, c=c: c(tar_of(files)) for end, c in COMPRESSORS.items()},
}
PACKERS = {
    **COMPRESSORS,
    **{end: lambda data, a=a: a({"rows.csv": data}) for end, a in ARCHIVERS.items()},
    "gz.zip": lambda data: zip_of({"rows.csv.gz": gzip.compress(data)}),
}


def inspect(command, content):
    Path("data").write_bytes(content)
    return command.run("inspect data --json")


def refusal(command, content, words=""):
    Path("data").write_bytes(content)
    return command.error(f"inspect data {words}", 1)


@pytest.mark.parametrize("end", PACKERS)
def test_a_packed_file_reads_as_the_plain_one(command, end):
    for content in (TABLE, b"1 1:0.5\n-1 2:3\n", TABLE.decode().encode("utf-16")):
        assert inspect(command, PACKERS[end](content)) == inspect(command, content)
    words = "inspect - --json"
    assert command.run(words, stdin=PACKERS[end](TABLE)) == command.run(words, stdin=TABLE)


@pytest.mark.parametrize("end", ["zip", "tar.gz", "zst"])
def test_a_file_of_several_batches_keeps_every_row(command, end):
    Path("small.csv").write_bytes(TABLE)
    command.run("train small.csv --target kind --model tree -o model.hw")
    content = TABLE + TABLE.partition(b"\n")[2] * 2200
    words = "predict model.hw -"
    assert command.run(words, stdin=PACKERS[end](content)) == command.run(words, stdin=content)


@pytest.mark.parametrize("end", COMPRESSORS)
def test_joined_compressed_files_are_one(command, end):
    joined = COMPRESSORS[end](TABLE[:999]) + COMPRESSORS[end](TABLE[999:])
    assert inspect(command, joined) == inspect(command, TABLE)


@pytest.mark.parametrize("end", ["gz", "tar.gz"])
def test_bytes_after_gzip_data_are_skipped(command, end):
    expected, _ = inspect(command, TABLE)
    assert inspect(command, PACKERS[end](TABLE) + bytes(1000)) == (expected, "")
    found, warning = inspect(command, PACKERS[end](TABLE) + b"\n<!-- served in 2 ms -->\n")
    assert found == expected
    assert "after the end of its gzip data" in warning


@pytest.mark.parametrize("end", ARCHIVERS)
@pytest.mark.parametrize("name", ["rows.csv", "Plzeň.csv"], ids=ascii)
def test_folders_and_hidden_files_do_not_count(command, end, name):
    files = {"d/": b"", "d/.DS_Store": b"\0\1", f"d/{name}": TABLE, f"__MACOSX/d/._{name}": b"\0\5"}
    assert inspect(command, ARCHIVERS[end](files)) == inspect(command, TABLE)


@pytest.mark.parametrize("end", ARCHIVERS)
def test_an_archive_must_hold_one_file(command, end):
    for first in (TABLE, b'Read "me" first,\nplease.\n', b"\x89PNG\0\1\2"):
        files = {"first": first, "rows.csv": TABLE}
        assert "several files" in refusal(command, ARCHIVERS[end](files))
    assert "holds no file" in refusal(command, ARCHIVERS[end]({"d/": b""}))
    assert "is empty" in refusal(command, ARCHIVERS[end]({"rows.csv": b""}))


def test_a_second_file_is_found_after_a_large_first(command):
    files = {"a.csv": TABLE + TABLE.partition(b"\n")[2] * 1200, "b.csv": TABLE}
    assert "several files" in refusal(command, tar_of(files))


def test_a_workbook_is_named(command):
    files = {"[Content_Types].xml": b"<Types/>", "xl/worksheets/sheet1.xml": b"<worksheet/>"}
    assert "save the sheet as CSV" in refusal(command, zip_of(files))


@pytest.mark.parametrize("end", PACKERS)
def test_a_file_that_is_cut_short_is_refused(command, end):
    packed = PACKERS[end](TABLE)
    # A tar file is padded to twice the length of this table.
    for share in (0.1, 0.3, 0.45):
        assert "cut short" in refusal(command, packed[: int(share * len(packed))])


# A plain tar file has no checksum of its data, nor has zstd as Arrow writes it.
@pytest.mark.parametrize("end", [end for end in PACKERS if not end.endswith(("tar", "zst"))])
def test_a_changed_bit_never_changes_the_rows(command, end):
    expected, _ = inspect(command, TABLE)
    packed = PACKERS[end](TABLE)
    for place in range(100, len(packed), len(packed) // 12):
        changed = bytearray(packed)
        changed[place] ^= 1
        Path("data").write_bytes(changed)
        done = subprocess.run([command.path, "inspect", "data", "--json"], capture_output=True)
        assert (done.returncode, done.stdout.decode()) in [(1, ""), (0, expected)]


@pytest.mark.parametrize("end", PACKERS)
def test_the_limit_on_the_content_holds(command, end):
    words = "--limit decompressed_size=4000"
    assert "limit decompressed_size" in refusal(command, PACKERS[end](TABLE), words)
