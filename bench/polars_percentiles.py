"""The peer for the table benchmark: each stage's percentiles and maximum, and nothing else.

Prints the seconds that this took, not counting the import, and then the results as JSON.
"""

import json
import sys
import time

import polars


def main() -> None:
    start = time.perf_counter()
    table = polars.read_csv(sys.argv[1]).drop("frame")
    found = table.select(
        [polars.all().quantile(q / 100, "linear").name.suffix(f" p{q}_ms") for q in (50, 95, 99)]
        + [polars.all().max().name.suffix(" max_ms")]
    )
    print(time.perf_counter() - start)
    print(json.dumps(found.row(0, named=True)))


if __name__ == "__main__":
    main()
