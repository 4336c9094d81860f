"""`mbsp timbl -S`, on loopback, alone and beside Debian's timblserver and timblclient."""

import random
import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from mbsp.classify.timbl.flags import Flags
from mbsp.classify.timbl.formats import Reader
from mbsp.classify.timbl.learner import Learner
from mbsp.classify.timbl.options import settings_of
from mbsp.classify.timbl.protocol import GREETING
from mbsp.classify.timbl.server import MAX_LINE, Server
from mbsp.cli import main

TRAIN = "a,1,x,A\nb,2,x,B\na,3,y,A\nb,1,y,C c\na,1,x,A\nc,2.5,y,C c\n"


@pytest.fixture(autouse=True)
def in_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train").write_text(TRAIN)


@contextmanager
def serving(arguments=""):
    flags = Flags().updated(["-S", "0", *arguments.split()], print)
    reader, instances = Reader.first("train", flags)
    with Server(Learner.train(reader, instances, settings_of(flags, 3), print), flags) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def ask(address, commands):
    with socket.create_connection(address, timeout=30) as client, client.makefile("rb") as replies:
        client.sendall(commands.encode())
        client.shutdown(socket.SHUT_WR)
        assert replies.readline() == GREETING
        return replies.read().decode().splitlines()


def test_the_command_listens_on_loopback_and_answers_line_by_line():
    command = [sys.executable, "-m", "mbsp", "timbl", "-f", "train", "-S", "0", "+vs"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            host, port = re.fullmatch(r"Listening on (.*), port (\d+)\n", process.stdout.readline()).groups()
            assert host == "127.0.0.1"
            with (
                socket.create_connection((host, port), timeout=30) as client,
                client.makefile("rb") as replies,
            ):
                assert replies.readline() == b"Welcome to the Timbl server.\n"
                client.sendall(b"classify a,1,x,?\r\nc b,")
                assert replies.readline() == b"CATEGORY {A}\n"
                client.sendall(b"2,x,?\nexit\n")
                assert replies.read() == b"CATEGORY {B}\nOK Closing\n"
        finally:
            process.kill()


def test_a_bad_command_gets_one_error_and_changes_nothing():
    bad = ["c a,1", "classify", "set -k0", "set -k3 -o file", "set -w train", "set +vcf", "base x", "help"]
    with serving("+vdb") as server:
        replies = ask(server.server_address, "".join(f"{line}\nc b,1,x,?\n" for line in bad))
    assert all(reply.startswith("ERROR { ") for reply in replies[::2])
    assert replies[1::2] == [r"CATEGORY {C\_c} DISTRIBUTION { C\_c 1.00000 }"] * len(bad)


def test_clients_keep_their_settings_and_new_values_to_themselves():
    def converse(k):
        return ask(server.server_address, f"set -k{k}\n" + "".join(f"c n{n},{n}.5,x,?\n" for n in range(300)))

    with serving("-mO:N2 +vdb+di") as server, ThreadPoolExecutor(6) as pool:
        alone = [converse(k) for k in (1, 2, 3)]
        assert list(pool.map(converse, [1, 2, 3] * 4)) == alone * 4
        assert alone[0] != alone[1]
        assert server.writer.learner.reader.vocabulary.values(0) == [b"a", b"b", b"c"]


def test_a_threshold_that_is_set_acts_as_one_given_at_the_start():
    with serving("-mM +vdi") as changed, serving("-mM +vdi -L3") as given:
        before, _, after = ask(changed.server_address, "c c,2,x,?\nset -L3\nc c,2,x,?")
        assert before != after == ask(given.server_address, "c c,2,x,?")[0]


def test_a_line_that_is_too_long_ends_only_its_own_connection():
    with serving() as server:
        assert "a line is longer than" in ask(server.server_address, "c" * (MAX_LINE + 1))[0]
        assert ask(server.server_address, "c a,1,x,?") == ["CATEGORY {A}"]


def test_a_client_too_many_is_turned_away():
    with serving("-C1") as server, socket.create_connection(server.server_address) as first:
        assert first.recv(100) == GREETING
        with socket.create_connection(server.server_address) as second:
            assert second.recv(100).startswith(b"Maximum connections exceeded.")


def test_a_port_in_use_is_named():
    with serving() as server:
        port = str(server.server_address[1])
        result = CliRunner().invoke(main, ["timbl", "-f", "train", "-S", port], catch_exceptions=False)
    assert f"cannot listen on 127.0.0.1, port {port}" in result.stderr


@pytest.mark.skipif(not shutil.which("timblclient"), reason="needs apt-get install timblserver")
def test_timblclient_is_served():
    with serving("+vn") as server:
        command = ["timblclient", "-n", "127.0.0.1", "-p", str(server.server_address[1]), "--batch"]
        printed = subprocess.run(command, input=TRAIN, capture_output=True, text=True, timeout=30).stdout
    assert re.findall(r"--> CATEGORY \{(.)", printed) == list("ABACAC")
    assert printed.count("ENDNEIGHBORS") == 6


def ask_timblserver(arguments, commands):
    if not all(map(shutil.which, ["timblserver", "unshare", "ip"])):
        pytest.skip("needs apt-get install timblserver iproute2")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("timblserver listens on all interfaces, and no network namespace can be made for it")
    script = Path(__file__).with_name("ask_timblserver.py")
    command = ["unshare", "-rn", sys.executable, "-S", script, "-f", "train", *arguments.split()]
    done = subprocess.run(command, input=commands, capture_output=True, text=True, check=True, timeout=60)
    return done.stdout.removeprefix(GREETING.decode()).splitlines()


@pytest.mark.parametrize(
    ("arguments", "changes"),
    [
        ("", ["+vdb", "-k3 -dID +vdi", "-G0", "-vdb +x"]),
        ("-mM:N2 -k2 -G1:0.5 +vdb+di+md+cf", ["-dED:2"]),
        ("-a1 +D +vdb+di+md", []),
        ("-a4 +vdb", ["-k2"]),
        ("+vn", ["+vdb -k2"]),
    ],
)
def test_timblserver_replies_the_same(arguments, changes):
    rng = random.Random(0)

    def line(values):
        return (
            f"{rng.choice(values)},{rng.randrange(5)},{rng.choice(values)},{rng.choice(['A', 'B', 'C c'])}\n"
        )

    Path("train").write_text("".join(line("abcd") for _ in range(60)))
    questions = "".join(f"{rng.choice(['c', 'CLASSIFY ', ' cl'])} {line('abcde')}" for _ in range(30))
    commands = "".join(f"{questions}set {change}\n" for change in changes)
    commands += f"{questions}# note\nbase x\nfoo bar\nexit\n"
    with serving(arguments) as server:
        ours, theirs = ask(server.server_address, commands), ask_timblserver(arguments, commands)
    if arguments == "+vn":  # Equally near neighbours come in no fixed order.
        ours, theirs = sorted(ours), sorted(theirs)
    assert ours == theirs


def test_query_lists_settings_as_timblserver_does():
    arguments, commands = "-mM -L2", "set -k3 -dED:2 +vdb+di\nquery\nexit\n"
    with serving(arguments) as server:
        ours = ask(server.server_address, commands)
    assert "NEIGHBORS            : 3" in ours
    assert set(ours) <= set(ask_timblserver(arguments, commands))
