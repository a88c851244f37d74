import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
from scipy import stats

CROSSVAL = (
    "crossval --task entities --corpus sample-abstracts --model dictionary --model bert-tiny "
    "--epochs 1 --max-train 60 --threads 1 --json"
)


def table(tab, nth):
    return list(csv.DictReader(io.StringIO(tab.download("CSV", nth).decode("utf-8-sig"))))


def upload(tab, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    tab.page.locator("input[type=file]").set_input_files(file)
    tab.main.get_by_text(f"Scores from {name}").wait_for()
    return tab.settle().text()


def test_the_papers_table_with_a_model_left_out_and_all_pairs(server, visit):
    tab = visit(server, "compare", study="paper-entities")
    assert "a difference among the 9 models over 9 corpora (p = 0.0007)" in tab.text()
    assert "bert is better in 1; 7 are undecided" in tab.text()
    friedman = table(tab, -1)[0]
    assert (friedman["Printed"], round(float(friedman["Recomputed"]), 6)) == ("0.0017", 0.000681)

    tab.choose("Leave out", "bertweet").click("All pairs").refresh()
    assert "no difference among the 8 models over 9 corpora (p = 0.4475)" in tab.text()
    assert "corrected for 28 comparisons" in tab.text()
    assert [trace.get("name") for trace in tab.figures()[-1]].count("not separated") == 1


def test_a_real_cross_validation(server, workspace, visit):
    trained = subprocess.run(
        [sys.executable, "-m", "bioshift", *CROSSVAL.split()],
        env=os.environ | {"BIOSHIFT_HOME": str(workspace)},
        stdout=subprocess.PIPE,
        check=True,
    )
    study = json.loads(trained.stdout)
    f1 = {(cell["model"], cell["fold"]): cell["f1"] for cell in study["cells"]}
    d = np.array([f1[m, fold] - f1["dictionary", fold] for m, fold in f1 if m == "bert-tiny"])
    t = d.mean() / np.sqrt(d.var(ddof=1) * (1 / 5 + 1 / 4))
    assert 2 * stats.t.cdf(t, 4) < 0.05  # sixty sentences teach an encoder very little

    tab = visit(server, "compare", study=study["study"])
    assert "Use dictionary on sample-abstracts" in tab.text()
    (row,) = table(tab, 0)
    assert row["Difference"] == f"−{-100 * d.mean():.2f}"
    assert row["Verdict"] == "dictionary is better"
    assert "in points of overlap F1" in tab.click("Overlap").text()
    assert "Only bert-tiny has scores" in tab.click("Subword").text()


def test_a_bad_upload_names_its_line_and_a_good_one_keeps_its_names_as_text(server, visit):
    tab = visit(server, "compare").click("Your own score table")
    text = upload(tab, "bad.csv", "corpus,a,b\nx,0.5,good\ny,.5,.6\n")
    assert "bad.csv: line 2 has 'good' where a score should be" in text
    text = upload(tab, "good.csv", "Set;<i>a</i>;**b**;c\nx;85,2;80;\ny;61;60,4;50\nz;70;65;60\n")
    assert "The best guess is <i>a</i>" in text
    assert "**b** − <i>a</i>" in text  # a label in the figure
    assert "No score for c on x" in text
