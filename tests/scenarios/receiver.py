"""A webhook's receiver on loopback. Prints its port, and appends each request to a file as JSON.

It answers with the status that the file `answer` holds, or else with 200.
"""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        answer = Path("answer")
        status = int(answer.read_text()) if answer.exists() else 200
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = {"path": self.path, "status": status, "headers": headers, "body": body}
        with Path("received").open("a") as received:
            print(json.dumps(request), file=received)
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.end_headers()

    def log_message(self, *_arguments):
        pass


server = HTTPServer(("127.0.0.1", 0), Receiver)
print(server.server_port, flush=True)
server.serve_forever()
