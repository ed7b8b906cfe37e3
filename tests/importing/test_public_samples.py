"""Real tools' files, against the counts that come with them."""

import csv
import re

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.importers import formats
from tests.support.reports import imported, numbered, places


def samples(folder):
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    return [((folder / row["file"]).read_bytes(), row) for row in rows]


@pytest.mark.parametrize("folder", ["sarif", "rdjson"])
def test_each_result_with_a_line_is_imported_at_it(shared, project, folder):
    for data, row in samples(shared / folder):
        if row.get("version") == "1.0.0":
            with pytest.raises(CervelloError, match=r"SARIF 1\.0\.0"):
                formats.read(data, row["file"])
            continue
        results = formats.read(data, row["file"]).results
        assert len(results) == int(row["results"]), row["file"]
        lined = [(result, place) for result in results for place in result.places[:1] if place.start_line]
        assert len(lined) == int(row["with_start_line"]), row["file"]
        paths = [re.sub(r"file:///C:/|https://.*/0{40}/", "", place.paths[0]) for _, place in lined]
        project.write(dict.fromkeys(paths, numbered(200)))
        report = imported(project, data)
        found = {(*finding.location[:2], finding.title) for finding in report.findings}
        expected = {
            (path, place.start_line, result.title)
            for path, (result, place) in zip(paths, lined, strict=True)
            # One scanner reports key files, which stay out of every checkpoint.
            if not report.checkpoint.by_path[path].excluded
        }
        assert found >= expected, row["file"]


def test_suppressions_are_read_as_the_sample_says(shared):
    results = formats.read((shared / "sarif/tutorials-Suppressions.sarif").read_bytes(), "sample").results
    # The last is hidden in a viewer while its suppression is under review; an owner should still see it.
    assert [bool(result.withdrawn) for result in results[:-1]] == ["hidden" in result.title for result in results[:-1]]


def test_github_comments(shared, project):
    rest = "\nSee https://github-api.kohsuke.org/ for more details\n"
    project.commit({"README.md": "Java API for GitHub\n" + rest})
    project.write({"README.md": "# Java API for GitHub TEST (stable)\n" + rest})
    lines = {
        "list-with-reply.json": ["1", "2", "2-3"],
        "single-comment.json": ["2-3"],
        "comments-of-a-review.json": ["1", "2", "3"],
    }
    for data, row in samples(shared / "github-pr-comments"):
        report = imported(project, data, reviewer=row["file"])
        assert (report.read, report.skipped.total()) == (int(row["comments"]), int(row["replies"]))
        assert places(report) == [f"README.md:{line}" for line in lines[row["file"]]]
