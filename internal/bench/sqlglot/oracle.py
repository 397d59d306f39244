"""Write the compiled dbt models under a directory, with sqlglot's lineage for each, as JSON Lines.

Usage: python oracle.py DBT_DIRECTORY [--infer] > oracle.jsonl

Both parsers get the columns in catalog.json. With --infer, a model that the catalog lacks also passes on
the columns that sqlglot found for it, which leaves fewer results at "table.*".

sqlglot is timed at its best: each statement is parsed and qualified once, against only the tables that it
names, and all its columns share one scope.
"""

import graphlib
import gzip
import json
import logging
import pathlib
import re
import sys
import time

import sqlglot
from sqlglot import exp
from sqlglot.lineage import to_node
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope, traverse_scope


def load_artifact(directory, name):
    for path, opener in ((directory / name, open), (directory / f"{name}.gz", gzip.open)):
        if path.exists():
            with opener(path, "rt", encoding="utf-8") as file:
                return json.load(file)
    return {}


def format_table_name(table):
    return ".".join(part.name for part in table.parts).lower()


def read_catalog_columns(directory):
    tables = {}
    catalog = load_artifact(directory, "catalog.json")
    for entry in (catalog.get("nodes", {}) | catalog.get("sources", {})).values():
        name = ".".join(filter(None, (entry["metadata"].get(key) for key in ("database", "schema", "name"))))
        tables[name.lower()] = [c["name"] for c in sorted(entry["columns"].values(), key=lambda c: c["index"])]
    return tables


def get_relation_name(node):
    name = (node.get("relation_name") or node["name"]).translate(str.maketrans("", "", "\"`'")).lower()
    return re.sub(r"^read_\w+\(([^,)]+).*", r"\1", name)  # a source that is a file


def list_declared_tables(node, nodes):
    """The tables that dbt says a model reads, looking through ephemeral models."""
    names = set()
    for parent in filter(None, map(nodes.get, node["depends_on"]["nodes"])):
        if parent["config"].get("materialized") == "ephemeral":
            names |= list_declared_tables(parent, nodes)
        else:
            names.add(get_relation_name(parent))
    return names


def list_tables(tree):
    sources = (source for scope in traverse_scope(tree) for source in scope.sources.values())
    return [source for source in sources if isinstance(source, exp.Table) and source.name]


def build_schema(tables, known_columns, dialect):
    schema, depth = {}, max((len(table.parts) for table in tables), default=0)
    for table in tables:
        if len(table.parts) == depth and known_columns.get(format_table_name(table)):
            level = schema
            for part in table.parts[:-1]:
                level = level.setdefault(part.sql(dialect), {})
            level[table.parts[-1].sql(dialect)] = {
                exp.to_identifier(column, quoted=True).sql(dialect): "unknown" for column in known_columns[format_table_name(table)]
            }
    return schema


def compute_lineage(sql, dialect, known_columns, result):
    tree = sqlglot.parse_one(sql, dialect=dialect)
    tables = list_tables(tree)
    result["tables"] = sorted({format_table_name(table) for table in tables})
    schema = build_schema(tables, known_columns, dialect)
    scope = build_scope(qualify(tree, dialect=dialect, schema=schema, validate_qualify_columns=False, identify=False))
    columns = {}
    for name in scope.expression.named_selects:
        leaves = (node for node in to_node(name, scope, dialect, trim_selects=False).walk() if isinstance(node.expression, exp.Table))
        columns[name.lower()] = sorted({format_table_name(n.expression) + "." + n.name.rsplit(".", 1)[-1].strip('"`').lower() for n in leaves})
    result["outputs"], result["names"] = columns, scope.expression.named_selects


def main(root, infer):
    logging.disable(logging.CRITICAL)
    for directory in sorted(filter(pathlib.Path.is_dir, pathlib.Path(root).iterdir())):
        manifest, known_columns = load_artifact(directory, "manifest.json"), read_catalog_columns(directory)
        nodes, dialect = manifest["nodes"] | manifest["sources"], manifest["metadata"]["adapter_type"]
        parents = {key: node.get("depends_on", {}).get("nodes", []) for key, node in manifest["nodes"].items()}
        for key in filter(parents.__contains__, graphlib.TopologicalSorter(parents).static_order()):
            node = nodes[key]
            sql = node.get("compiled_code") or node.get("compiled_sql")
            if node["resource_type"] != "model" or not sql or node.get("language") == "python":
                continue
            result = {"id": f"{directory.name}/{key}", "dialect": dialect, "sql": sql, "declared": sorted(list_declared_tables(node, nodes))}
            start = time.process_time()
            try:
                compute_lineage(sql, dialect, known_columns, result)
            except Exception as error:  # sqlglot's failures are part of the comparison
                result["error"] = str(error)[:200]
            result["seconds"] = time.process_time() - start
            names = result["declared"] + result.get("tables", [])
            result["columns"] = {name: known_columns[name] for name in names if name in known_columns}
            print(json.dumps(result))
            if infer and "*" not in result.get("outputs", "*"):
                known_columns.setdefault(get_relation_name(node), result["names"])


if __name__ == "__main__":
    main(sys.argv[1], "--infer" in sys.argv)
