"""Print how many of the tests in Meson's JSON log passed and failed."""

import json
import sys
from collections import Counter
from pathlib import Path

log = Path(sys.argv[1]).read_text(encoding="utf-8")
results = Counter(json.loads(line)["result"] for line in log.splitlines())
passed = results["OK"] + results["EXPECTEDFAIL"]
if results["SKIP"]:
    print(f"{results['SKIP']} skipped")
print(f"{passed} passed, {results.total() - passed - results['SKIP']} failed")
