"""Stands in for `gh` and `glab`. It answers from a JSON file that maps a part of a call to the pages that it prints."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    call = " ".join(sys.argv[2:])
    pages = next((pages for part, pages in json.loads(Path(sys.argv[1]).read_text()).items() if part in call), None)
    if pages is None:
        sys.exit("Not Found (HTTP 404)")
    if isinstance(pages, str):
        sys.exit(pages)
    for page in pages if "--paginate" in call else pages[:1]:
        print(page if isinstance(page, str) else json.dumps(page), end="")
