"""Print what timblserver replies to standard input. Run it in a network namespace of its own:
timblserver cannot be told to listen on loopback only."""

import socket
import subprocess
import sys
import time

PORT = 7000

if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    command = ["timblserver", *sys.argv[1:], "-S", str(PORT), "--daemonize=no"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) as server:
        try:
            while (client := socket.socket()).connect_ex(("127.0.0.1", PORT)) and server.poll() is None:
                client.close()
                time.sleep(0.02)
            client.settimeout(30)
            client.sendall(sys.stdin.buffer.read())
            sys.stdout.buffer.write(client.makefile("rb").read())
        finally:
            server.kill()
