"""DuckDB's side of the benchmark: `time TASK`, or `check TASK RESULTS_PATH`."""
import json, statistics, sys, time

import duckdb

task = json.load(open(sys.argv[2]))


def connect_database():
    db = duckdb.connect()
    db.execute("SET parquet_metadata_cache = true; SET enable_progress_bar = false")
    return db


def time_lookup(db, node, partition):
    """DuckDB is told which file holds the node, and is not timed while it connects."""
    sql = f"""SELECT neighbour, rel, weight FROM read_parquet('{task["GraphDir"]}/part={partition}/*.parquet')
              WHERE node = '{node}' AND direction = 'out'"""
    start = time.perf_counter_ns()
    rows = db.execute(sql).fetchall()
    return time.perf_counter_ns() - start, len(rows)


def print_timings():
    pairs = list(zip(task["Nodes"], task["Partitions"]))
    cold = [time_lookup(connect_database(), *pair)[0] for pair in pairs[:40]]
    db = connect_database()
    for partition in set(task["Partitions"]):
        time_lookup(db, "~:0", partition)
    warm, edges = zip(*(time_lookup(db, *pair) for pair in pairs))
    print(json.dumps({"ColdLookup": statistics.median_low(cold), "WarmLookup": statistics.median_low(warm), "EdgeCount": sum(edges)}))


def verify_edges(results_path):
    db = connect_database()
    db.execute(f"CREATE VIEW input AS FROM '{task['InputDir']}/*.parquet'")
    db.execute("CREATE TABLE requested AS SELECT unnest(?) AS id", [task["Nodes"]])
    db.execute(f"""COPY (
        SELECT source || ' out', rel, target, sum(weight) FROM input SEMI JOIN requested ON source = id GROUP BY ALL
        UNION ALL SELECT target || ' in', rel, source, sum(weight) FROM input SEMI JOIN requested ON target = id GROUP BY ALL
    ) TO '{results_path}' (HEADER false, DELIMITER '\t')""")
    checksum = "sum(weight::BIGINT * (hash(rel, {} || '>' || {}) >> 8)::BIGINT)"
    (expected,) = db.execute(f"SELECT {checksum.format('source', 'target')} FROM input").fetchone()
    ends = "if(direction = 'out', node, neighbour)", "if(direction = 'out', neighbour, node)"
    stored = db.execute(f"SELECT direction, {checksum.format(*ends)} FROM '{task['GraphDir']}/*/*.parquet' GROUP BY ALL").fetchall()
    if dict(stored) != {"about": 0, "in": expected, "out": expected}:
        sys.exit(f"the input's checksum is {expected}, and the lake's are {stored}")


print_timings() if sys.argv[1] == "time" else verify_edges(sys.argv[3])
