"""Multiplies two matrices through gpuwire's typed RPCs, with nothing but the protos.

Run it with the folder that holds gpuwire/v1/*.proto on PYTHONPATH, and grpcio-tools installed.
It reads GPUWIRE_SERVER, and for a shared server GPUWIRE_TLS_CA and GPUWIRE_TOKEN_FILE.
"""

import os
import struct
import sys
from pathlib import Path
from typing import Any

import grpc

session_pb, session_rpc = grpc.protos_and_services("gpuwire/v1/session.proto")
memory_pb, memory_rpc = grpc.protos_and_services("gpuwire/v1/runtime_memory.proto")
handle_pb, handle_rpc = grpc.protos_and_services("gpuwire/v1/blas_handle.proto")
level3_pb, level3_rpc = grpc.protos_and_services("gpuwire/v1/blas_level3.proto")

Metadata = list[tuple[str, str]]


def floats(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def connect() -> grpc.Channel:
    server = os.environ.get("GPUWIRE_SERVER", "127.0.0.1:7447")
    if authority := os.environ.get("GPUWIRE_TLS_CA"):
        credentials = grpc.ssl_channel_credentials(Path(authority).read_bytes())
        return grpc.secure_channel(server, credentials)
    return grpc.insecure_channel(server)


def multiply(channel: grpc.Channel, metadata: Metadata) -> tuple[float, ...]:
    def call(method: Any, request: Any) -> Any:
        # A CUDA status travels in the response. gRPC's own is for the session.
        response = method(request, metadata=metadata)
        if response.status.code != 0:
            sys.exit(f"status {response.status.code}: {response.status.detail}")
        return response

    memory = memory_rpc.MemoryServiceStub(channel)
    a = call(memory.Malloc, memory_pb.MallocRequest(size=48)).dev_ptr
    b, c = a + 16, a + 32
    columns = floats(1, 3, 2, 4, 5, 7, 6, 8)
    call(memory.CopyToDevice, memory_pb.CopyToDeviceRequest(dst=a, src=columns, count=32))

    handle = 3  # The client picks its handles' ids.
    handles = handle_rpc.BlasHandleServiceStub(channel)
    call(handles.BlasCreate, handle_pb.BlasCreateRequest(handle=handle))
    gemm = level3_pb.GemmRequest(
        precision="PRECISION_S",
        handle=handle,
        m=2,
        n=2,
        k=2,
        a=a,
        lda=2,
        b=b,
        ldb=2,
        c=c,
        ldc=2,
        alpha={"value": floats(1)},
        beta={"value": floats(0)},
    )
    call(level3_rpc.BlasLevel3ServiceStub(channel).Gemm, gemm)
    product = call(memory.CopyFromDevice, memory_pb.CopyFromDeviceRequest(src=c, count=16))
    return struct.unpack("<4f", product.dst)


def main() -> None:
    metadata: Metadata = []
    if token_file := os.environ.get("GPUWIRE_TOKEN_FILE"):
        token = Path(token_file).read_text(encoding="utf-8-sig").strip()
        metadata.append(("authorization", f"Bearer {token}"))
    with connect() as channel:
        sessions = session_rpc.SessionServiceStub(channel)
        opened = sessions.OpenSession(session_pb.OpenSessionRequest(), metadata=metadata)
        metadata.append(("gpuwire-session", opened.token))
        try:
            c = multiply(channel, metadata)
        finally:
            sessions.CloseSession(session_pb.CloseSessionRequest(), metadata=metadata)
    print(f"[1 2; 3 4] x [5 6; 7 8] = [{c[0]:g} {c[2]:g}; {c[1]:g} {c[3]:g}]")


if __name__ == "__main__":
    main()
