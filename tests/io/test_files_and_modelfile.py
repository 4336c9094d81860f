import gzip

import numpy as np
import pytest
from safetensors.numpy import load_file

from mbsp import InputError, ModelError
from mbsp.io import files, modelfile

STATE = {"name": "é", "parts": [{"odd": np.arange(3, dtype=np.uint8)}, np.eye(2), np.zeros((0, 2), np.int32)]}


@pytest.fixture
def model(tmp_path):
    modelfile.save(tmp_path / "model", "test", STATE)
    return tmp_path / "model"


def test_a_model_comes_back_mapped_and_saves_to_the_same_bytes(model, tmp_path):
    state = modelfile.load(model, "test")
    np.testing.assert_equal(state, STATE)
    flags = state["parts"][1].flags
    assert (flags.aligned, flags.writeable, flags.owndata) == (True, False, False)
    modelfile.save(tmp_path / "again", "test", state)
    assert (tmp_path / "again").read_bytes() == model.read_bytes()
    assert len(load_file(model)) == 3


def test_any_cut_or_changed_byte_is_refused(model, tmp_path):
    data = model.read_bytes()
    for at in range(len(data)):
        for number, damaged in enumerate((data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])):
            path = tmp_path / f"damaged-{at}-{number}"
            path.write_bytes(damaged)
            with pytest.raises(ModelError, match="damaged"):
                modelfile.load(path, "test")


def test_other_kinds_and_versions_are_refused(model, monkeypatch):
    with pytest.raises(ModelError, match="kind 'test'"):
        modelfile.load(model, "other")
    monkeypatch.setattr(modelfile, "VERSION", 0)
    with pytest.raises(ModelError, match="Upgrade"):
        modelfile.load(model, "test")


def test_arrays_are_checked():
    state = {"a": np.zeros(2, np.int32)}
    assert modelfile.array(state, "a", np.int32) is state["a"]
    for key, dtype, ndim in [("b", np.int32, 1), ("a", np.int64, 1), ("a", np.int32, 2)]:
        with pytest.raises(ModelError, match=repr(key)):
            modelfile.array(state, key, dtype, ndim)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), files.atomic_write(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_write_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with files.atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_an_open_descriptor_is_written_in_place(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        log.write(b"a")
        with files.atomic_write(f"/dev/fd/{log.fileno()}") as file:
            file.write(b"b")
        log.write(b"c")
    assert (tmp_path / "log").read_text() == "abc"


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_reading_does_not_depend_on_the_block_size(size, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "READ_SIZE", size)
    path = tmp_path / "text.gz"
    path.write_bytes(gzip.compress("\ufeffé\r\n\nb\rc\r".encode()))
    assert files.read_text(path) == "é\r\n\nb\rc\r"
    assert list(files.read_lines(path)) == ["é", "", "b", "c"]
    path.write_bytes(gzip.compress(b"a\n\xc3\xa9\n\xe9 b"))
    with pytest.raises(InputError, match=r"text.gz:3: .* byte 5\. .*--encoding"):
        files.read_text(path)
