"""The extractor of Log Detective, as `logdetective` runs it. Prints one JSON string for each log that is named."""

import gzip
import json
import sys

from logdetective.extractors import DrainExtractor

for path in sys.argv[1:]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", errors="replace") as log:
        snippets = DrainExtractor()(log.read())
    print(json.dumps("\n".join(text for _, text in snippets)), flush=True)
