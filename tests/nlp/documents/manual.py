"""The manual of Kiln, a made-up backup tool, and ways to put it in a folder, on a site or in a PDF."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MANUAL = {
    "install.md": """# Installing Kiln

## On Linux

Kiln needs a 64-bit system with at least 512 MB of memory. Install it with this command:

```sh
sudo apt install kiln
```

## Uninstalling

To remove Kiln completely, run `kiln purge`. Your snapshots stay where they are.
""",
    "guide/snapshots.md": """# Snapshots

## Retention

Kiln keeps each snapshot for 45 days, and then deletes it. Set `keep_days` to keep snapshots longer.

## Encryption

Every snapshot is encrypted with AES-256 before it leaves your computer. A lost passphrase cannot be recovered.

## Bandwidth

To limit the upload speed, set `max_upload` to a number of megabits a second. Tell @everyone or @kiln_team, {name}.
""",
    "ko/printing.md": "# 보고서\n\n## 인쇄\n\n월간 보고서를 인쇄하려면 보고서 탭에서 인쇄 단추를 누르세요.\n",
    "zh/licence.md": "# 许可证\n\n## 转让\n\n许可证每年可以转让两次。转让前请先在旧电脑上注销。\n",
}


def write(folder, files=MANUAL):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class Site(ThreadingHTTPServer):
    """`pages` holds by path a text, an error's status, or a redirect as ("to", address)."""

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.asked, self.url = pages, [], f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.login = self.headers["Authorization"]
        page = self.server.pages.get(self.path, 404)
        self.send_response(page if isinstance(page, int) else 302 if isinstance(page, tuple) else 200)
        if isinstance(page, tuple):
            self.send_header("Location", page[1])
        kinds = {"pdf": "application/pdf", "txt": "text/plain", "md": "text/plain", "xml": "application/xml"}
        self.send_header("Content-Type", kinds.get(self.path.rpartition(".")[2], "text/html"))
        self.end_headers()
        self.wfile.write(page.encode() if isinstance(page, str) else page if isinstance(page, bytes) else b"")

    def log_message(self, *_):
        pass


@contextmanager
def site(pages):
    with Site(pages) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def pdf(*pages):
    """Each page is a list of (size of the type, gap above the line, text)."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for lines in pages:
        drawn = "BT 50 800 Td " + " ".join(f"/F {size} Tf 0 -{gap} Td ({text}) Tj" for size, gap, text in lines) + " ET"
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
        fonts = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 842]/Contents {len(objects)} 0 R{fonts}>>")
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
