"""An MCP server on standard input and output. It lists its calls in the file that it is given."""

import json
import sys

SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}}
TOOLS = ("create_issue", "list_issues")


def result(method, given):
    if method == "initialize":
        about = {"serverInfo": {"name": "tracker", "version": "1"}, "capabilities": {"tools": {}}}
        return about | {"protocolVersion": given["protocolVersion"]}
    if method == "tools/list":
        return {"tools": [{"name": n, "description": n, "inputSchema": SCHEMA} for n in TOOLS]}
    if method == "tools/call":
        with open(sys.argv[1], "a") as calls:
            print(given["name"], file=calls)
        return {"content": [{"type": "text", "text": "Done."}]}
    return None


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            found = result(message["method"], message.get("params"))
            unknown = {"error": {"code": -32601, "message": "No such method"}}
            answer = {"result": found} if found else unknown
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
