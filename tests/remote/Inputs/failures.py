"""Runs the scenario that the second argument names, with the client program of the first."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import served
from wire import Stream, field, span

PROGRAM = sys.argv[1]
# Far beyond the stated times, so that a busy machine does not fail the test.
PATIENCE = 90
stack = ExitStack()


def serve(*options, prefix=()):
    place, process = stack.enter_context(served.server([*prefix, "ocelot", "serve", *options]))
    os.environ["OCELOT_REMOTE"] = place
    return process


def start(deed, **variables):
    client = subprocess.Popen(
        ["ocelot", "run", "--device", "remote", PROGRAM, deed],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | variables,
    )
    stack.callback(client.kill)
    return client


def started(deed):
    client = start(deed)
    line = client.stdout.readline()
    assert line == "ready\n", line
    return client


def expect(client, *texts):
    output = client.communicate("\n", timeout=PATIENCE)[0]
    assert all(text in output for text in texts), output


def workers(server):
    return list(
        map(int, Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split())
    )


def await_workers(server, count):
    deadline = time.monotonic() + PATIENCE
    while len(workers(server)) != count:
        assert time.monotonic() < deadline, workers(server)
        time.sleep(0.02)


def make_certificate(directory, address):
    certificate, key = f"{directory}/{address}.pem", f"{directory}/{address}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    subprocess.run(
        [
            *command.split(),
            "-addext",
            f"subjectAltName=IP:{address}",
            "-out",
            certificate,
            "-keyout",
            key,
        ],
        check=True,
        capture_output=True,
    )
    return ["--certificate", certificate, "--key", key]


def crowd(directory):
    server = serve("--clients", "16", "--memory", "64")
    clients = [start("idle") for _ in range(16)]
    assert [client.stdout.readline() for client in clients] == 16 * ["ready\n"]
    expect(start("quick"), "it has its limit of 16 clients")
    for client in clients:
        expect(client, "cudaSuccess")
    await_workers(server, 0)
    expect(start("greedy"), "cudaSuccess")


def kills(directory):
    server = serve()
    endless = started("endless")
    (worker,) = workers(server)
    bystander = started("idle")
    os.kill(worker, signal.SIGKILL)
    expect(endless, "is lost", "cudaErrorLaunchFailure")
    expect(bystander, "cudaSuccess")
    started("endless").kill()
    await_workers(server, 0)
    endless, idle = started("endless"), started("idle")
    server.kill()
    expect(endless, "is lost", "cudaErrorLaunchFailure")
    server.wait()
    time.sleep(0.2)
    expect(idle, "is lost", "cudaErrorLaunchFailure")
    expect(start("quick"), "cannot use the server at 127.0.0.1")


def stalls(directory):
    server = serve()
    frozen = started("endless")
    os.kill(workers(server)[0], signal.SIGSTOP)
    patient, idle, flag = started("endless"), started("idle"), started("flag")
    streams = started("streams")
    expect(frozen, "is lost", "cudaErrorLaunchFailure")
    expect(flag, "seems to wait for the host")
    expect(streams, "or for another stream")
    assert patient.poll() is None, "a long kernel was taken for a lost server"
    expect(idle, "cudaSuccess")


def secrets(directory):
    serve()
    assert Path(directory, "secret").stat().st_mode & 0o777 == 0o600
    other = Path(directory, "other")
    other.write_text(32 * "x")
    expect(start("quick", OCELOT_SECRET_FILE=str(other)), "others can use this secret")
    other.chmod(0o600)
    expect(start("quick", OCELOT_SECRET_FILE=str(other)), "it has another secret")
    other.write_bytes(b"\xef\xbb\xbf" + Path(directory, "secret").read_bytes().strip() + b"\r\n")
    expect(start("quick", OCELOT_SECRET_FILE=str(other)), "cudaSuccess")

    tls = make_certificate(directory, "127.0.0.1")
    serve(*tls)
    expect(start("quick", OCELOT_SERVER_CERTIFICATE=tls[1]), "cudaSuccess")
    expect(start("quick"), "cannot use the server")
    stranger = make_certificate(directory, "127.0.0.2")[1]
    expect(start("quick", OCELOT_SERVER_CERTIFICATE=stranger), "cannot use the server")


def messages(directory):
    server = serve("--memory", "64")
    secret = Path(directory, "secret").read_bytes().strip()
    bystander = started("idle")

    def stream():
        return closing(Stream(os.environ["OCELOT_REMOTE"]))

    def answer(batch):
        with stream() as each:
            assert b"Ocelot multicore" in each.greet(secret)
            return each.ask(batch) or b"hung up"

    with stream() as each:
        assert b"not admitted" in each.greet(b"a guess")
    with stream() as each:
        assert each.ask(field(1, 99)).startswith(field(1, 1)), "it must name its own version"
        assert b"not admitted" in each.ask(b"")
    with stream() as each:
        each.socket.sendall(random.Random(0).randbytes(5000))
        assert each.ask(field(1, 1)) is None
    arena = 1 << 45
    mapped = field(1, field(1, span(arena, 4096)))
    assert answer(mapped) == field(1, 1)
    assert b"malformed" in answer(b"\xff\xff")
    assert b"malformed" in answer(mapped + field(1, field(4, span(arena + 1, 4096))))
    assert b"malformed" in answer(field(1, field(10, field(1, 7))))
    assert b"64 MiB" in answer(field(1, field(1, span(arena, 1 << 40))))
    assert b"as sent" in answer(field(1, field(7, field(3, b"no PTX"))))
    assert answer(field(15, bytes(65 << 20))) != field(1, 1)
    generator = random.Random(1)
    for _ in range(10):
        answer(mapped + field(1, field(generator.randint(1, 11), generator.randbytes(6))))
    expect(bystander, "cudaSuccess")
    await_workers(server, 0)


def cut(directory):
    """In a network namespace of its own, and with the server in another."""
    holder = subprocess.Popen(
        ["unshare", "--net", "sh", "-c", "echo; exec sleep 300"], stdout=subprocess.PIPE
    )
    stack.callback(holder.kill)
    holder.stdout.readline()
    there = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
    for prefix, words in [
        ([], f"link add here type veth peer name there netns {holder.pid}"),
        ([], "address add 10.0.0.1/24 dev here"),
        ([], "link set here up"),
        (there, "address add 10.0.0.2/24 dev there"),
        (there, "link set there up"),
    ]:
        subprocess.run([*prefix, "ip", *words.split()], check=True)
    tls = make_certificate(directory, "10.0.0.2")
    server = serve("--address", "10.0.0.2", *tls, prefix=there)
    expect(start("quick"), "cannot use the server")
    os.environ["OCELOT_SERVER_CERTIFICATE"] = tls[1]
    expect(start("quick"), "cudaSuccess")
    endless, idle = started("endless"), started("idle")
    subprocess.run([*there, "ip", "address", "flush", "dev", "there"], check=True)
    since = time.monotonic()
    expect(idle, "is lost", "cudaErrorLaunchFailure")
    expect(endless, "is lost", "cudaErrorLaunchFailure")
    print(f"the clients know after {time.monotonic() - since:.1f} s")
    await_workers(server, 0)
    print(f"the workers have ended after {time.monotonic() - since:.1f} s")


with served.private_secret() as scratch, stack:
    globals()[sys.argv[2]](scratch)
