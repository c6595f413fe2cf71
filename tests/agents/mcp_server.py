"""An MCP server with one tool. As a program, it speaks on standard input and output."""

import json
import os
import sys


def answer(request, found):
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "house", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "look", "inputSchema": {"type": "object", "properties": {}}}]},
        "tools/call": {"content": [{"type": "text", "text": f"Found {found}"}]},
    }
    known = request["method"] in results
    outcome = {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "Unknown"}}
    return {"jsonrpc": "2.0", "id": request["id"], **outcome}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps(answer(request, f"{os.environ.get('SERVER_TOKEN')} in {os.getcwd()}")), flush=True)
