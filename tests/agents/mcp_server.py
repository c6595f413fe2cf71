"""An MCP server on standard input and output, whose one tool returns the variable SERVER_TOKEN."""

import json
import os
import sys

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "house", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "look", "inputSchema": {"type": "object", "properties": {}}}]},
        "tools/call": {
            "content": [{"type": "text", "text": f"Found {os.environ.get('SERVER_TOKEN')} in {os.getcwd()}"}]
        },
    }
    known = request["method"] in results
    answer = {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "Unknown"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
