"""A baseline with no game and no batching: one gRPC call a decision. `python unary.py CALLS`"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import grpc

VIEW = bytes(400)  # about the size of ours


def bot(target: str) -> None:
    server = grpc.server(ThreadPoolExecutor(1))
    handler: grpc.RpcMethodHandler[bytes, bytes]
    handler = grpc.unary_unary_rpc_method_handler(lambda view, context: b"\0")
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Bot", {"Ask": handler})])
    server.add_insecure_port(target)
    server.start()
    print(flush=True)
    sys.stdin.read()
    server.stop(None)


def referee(calls: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, f"unix:{folder}/bot"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            process.stdout.readline()
            with grpc.insecure_channel(command[-1]) as channel:
                ask: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/Bot/Ask")
                for _ in range(calls):
                    ask(VIEW)
    print(calls)


if __name__ == "__main__":
    if sys.argv[1].isdigit():
        referee(int(sys.argv[1]))
    else:
        bot(sys.argv[1])
