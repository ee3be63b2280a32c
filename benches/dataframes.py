"""Races a `calls` dataframe from obstrace against DuckDB's queries on a Claude Code folder.

Run it with a Python that has duckdb, polars, pandas, pyarrow and a release build of obstrace. Times include start-up.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from race import Entrant, race

# With explicit columns, since DuckDB cannot infer a schema for transcripts.
LINES = """read_json($files, format = 'newline_delimited', ignore_errors = true, maximum_object_size = 100000000,
    columns = {type: 'VARCHAR', message: 'STRUCT(id VARCHAR, content JSON,
        usage STRUCT(input_tokens BIGINT, output_tokens BIGINT))'})"""
# One scan of the files serves both counts.
TOKENS_AND_TOOLS = f"""
    with lines as materialized (
        select message.id, message.usage, json_extract_string(message.content, '$[*].name') as tools
        from {LINES} where type = 'assistant')
    select 'tokens', sum(tokens)
    from (select max(usage.input_tokens + usage.output_tokens) tokens from lines group by id)
    union all select tool, count(*) from (select unnest(tools) as tool from lines) group by tool"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds `projects`")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    projects = str(args.corpus / "projects")

    def python(name: str, code: str) -> Entrant:
        # To `race`, status 1 is an answer, but here it would be an exception.
        script = f"import os, sys\nsys.excepthook = lambda *it: (sys.__excepthook__(*it), os._exit(2))\n{code}"
        return Entrant(name, [sys.executable, "-c", script])

    query = f"duckdb.execute({TOKENS_AND_TOOLS!r}, {{'files': {projects + '/**/*.jsonl'!r}}}).fetchall()"
    traces = f"obstrace.load({projects!r})"
    entrants = [
        python("DuckDB: tokens and per-tool counts", f"import duckdb; {query}"),
        python("obstrace: calls to polars", f"import obstrace, polars; polars.DataFrame({traces}.calls)"),
        python("obstrace: calls to pandas", f"import obstrace; {traces}.calls.to_pandas()"),
        *(
            python(f"obstrace: {name}", f"import obstrace; {traces}.{name}")
            for name in ("prompts", "requests", "findings")
        ),
    ]
    race(entrants, args.rounds)


if __name__ == "__main__":
    main()
