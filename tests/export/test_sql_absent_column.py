import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import hingewood as hw


@pytest.mark.parametrize("kind", ["linear", "tree", "forest"])
@pytest.mark.parametrize("lost", ["month", "age"])
def test_sqlite_gives_no_label_for_a_table_that_lacks_a_column(kind, lost):
    table = pd.DataFrame({"month": ["may", "june", "july"] * 40, "age": range(120)})
    table["won"] = (table["month"] == "may") & (table["age"] > 40)
    query = f"SELECT DISTINCT {hw.train(table, 'won', kind).export('sql')} FROM calls"
    with closing(sqlite3.connect(":memory:")) as database:
        table.rename(columns={lost: "other"}).to_sql("calls", database)
        assert database.execute(query).fetchall() == [(None,)]
