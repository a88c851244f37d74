import numpy as np
import pandas as pd
import pytest

from bioshift.errors import UserError
from bioshift.reporting.compare.opening import from_file

EXPECTED = {"bert": {"cdr": 0.852, "chia": 0.61}, "mine": {"cdr": 0.879, "chia": 0.604}}
LONG = "cdr,bert,.852\ncdr,mine,.879\nchia,bert,.61\nchia,mine,.604\n"
SAME_SCORES = {
    "wide": "corpus,bert,mine\ncdr,0.852,0.879\nchia,0.61,0.604\n",
    "percent": "Data set\tbert\tmine\r\ncdr\t85.2\t87.9\r\nchia\t61\t60.4\r\n",
    "decimal commas": "Results\n\n;bert;mine\ncdr;85,2 %;87,9 %\n\nchia;61,0 %;60,4 %\n",
    "some signs": "task,bert,mine\ncdr,85.2%,0.879\nchia,61%,0.604\n",
    "a model a row": "Model,cdr,chia,Avg.\nbert,85.2,61,73.1\nmine,87.9,60.4,74.2\n",
    "from a paper": (
        "Dataset,Encoders,\n,bert,mine\ncdr,85.2 ± 0.3,**87.9** (0.2)\nchia,61.0*,60.4+-1\n"
        "Mean,73.1,74.2\nMean rank,1.5,1.5\n"
    ),
    "row numbers": ",corpus,bert,mine\n0,cdr,0.852,0.879\n1,chia,0.61,0.604\n",
    "notes": "corpus,bert,mine,Notes\ncdr,0.852,0.879,checked\nchia,0.61,0.604,\n",
    "turned, with no corner": ",cdr,chia\nbert,85.2,61\nmine,87.9,60.4\n",
    "long": f"corpus,model,f1\n{LONG}",
    "other headers": f"DATASET,System,test result\n{LONG}",
    "other columns": "corpus,model,recall,F1\n" + LONG.replace(",.", ",.5,."),
    "merged cells": "corpus,model,f1\ncdr,bert,.852\n,mine,.879\nchia,BERT. ,.61\n,Mine,.604\n",
    "a fold a row": (
        "corpus,fold,bert,mine\ncdr,1,85.1,87.9\ncdr,2,85.3,87.9\ncdr,mean,1.5,1.5\n"
        "chia,1,60,60\nchia,2,62,60.8\n"
    ),
    "a fold a column": (
        "corpus,model,Fold 1,Fold 2,mean\ncdr,bert,85.1,85.3,9\ncdr,mine,87.9,87.9,9\n"
        "chia,bert,60,62,9\nchia,mine,60,60.8,9\n"
    ),
}


@pytest.fixture
def read(tmp_path):
    def scores_in(text):
        (tmp_path / "scores.csv").write_bytes(text.encode())
        return from_file(tmp_path / "scores.csv")

    return scores_in


def assert_expected(scores):
    pd.testing.assert_frame_equal(scores.table, pd.DataFrame(EXPECTED).rename_axis("corpus"))


@pytest.mark.parametrize("layout", SAME_SCORES)
def test_every_layout_gives_the_same_scores(read, layout):
    scores = read(SAME_SCORES[layout])
    assert_expected(scores)
    assert scores.has_folds == ("fold" in layout)


def test_a_workbook(tmp_path):
    pd.DataFrame(EXPECTED).to_excel(tmp_path / "scores.xlsx", startrow=2, startcol=1)
    assert_expected(from_file(tmp_path / "scores.xlsx"))


@pytest.mark.parametrize("cell", ["", "-", "N/A", "NaN"])
def test_a_missing_score_is_not_zero(read, cell):
    scores = read(f"corpus,a,b\nx,80,{cell}\ny,70,0\n")
    assert np.isnan(scores.table.loc["x", "b"])
    assert scores.table.loc["y", "b"] == 0


def test_a_low_percentage_stays_one_and_is_pointed_out(read):
    scores = read("corpus,a,b\nx,80,0.9\ny,70,12\n")
    assert scores.table.loc["x", "b"] == pytest.approx(0.009)
    assert scores.remarks == ("The table is in percent, so scores of 1 or less are too: line 2.",)


def test_domains_parents_and_times_come_from_the_table_or_the_catalogue(read):
    scores = read(
        "corpus,domain,model,parent,seconds,f1\nx,Clinical,BioBERT,,10,.8\n"
        "x,clinical,BioClinicalBERT,,12,.7\nx,,mine,biobert,30,.9\n"
    )
    assert scores.corpus_domains == {"x": "clinical"}
    assert scores.parents == {
        "BioBERT": "bert-cased",
        "BioClinicalBERT": "BioBERT",
        "mine": "BioBERT",
    }
    assert scores.seconds.to_dict() == {"BioBERT": 10, "BioClinicalBERT": 12, "mine": 30}


@pytest.mark.parametrize(
    "text",
    [
        "fold,a,b\n1,.5,.6\n2,.7,.9\n",
        "model,fold,f1\na,1,.5\nb,1,.6\na,2,.7\nb,2,.9\n",
        "model,fold1,fold2\na,.5,.7\nb,.6,.9\n",
        "model,1,2,mean\na,.5,.7,.6\nb,.6,.9,.75\n",
        ",Fold 1,Fold 2\na,.5,.7\nb,.6,.9\n",
        ",a,b\nFold 1,.5,.6\nFold 2,.7,.9\n",
    ],
)
def test_folds_of_one_corpus_are_never_taken_for_corpora(read, text):
    (folds,) = read(text).by_fold.values()
    assert folds.tolist() == [[0.5, 0.6], [0.7, 0.9]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("corpus,a,b\n", "no score in it"),
        ("corpus,a,b\nx,,\n", "no score in it"),
        ("x,0.5,0.6\ny,0.7,0.8\n", "first row holds scores"),
        ("x,85,86\ny,70,80\n", "first row holds scores"),
        ("corpus,fold1,fold2\nx,.5,.6\n", "none names the models"),
        ("a,b\n0.5,0.6\n", "no column names the corpora"),
        ("corpus,f1\nx,0.5\n", "names no models"),
        ("corpus,a,b\nx,0.5,good\ny,.5,.6\n", "line 2 has 'good' where a score should be"),
        ("corpus,a,b\nx,852,879\n", "line 2 has '852'"),
        ("corpus,a,b\nx,0.5,-0.1\n", "line 2 has '-0.1'"),
        ("corpus,a,b\nx,85,0.87\ny,61,0.6\n", "scores of b look like fractions"),
        ("corpus,a,a\nx,0.5,0.6\n", "two columns are named a"),
        ("corpus,a,b\nx,.5,.6\nX,.7,.8\n", "line 3 gives a a second score on x; the first is on"),
        ("corpus,model,p,r\nx,a,.5,.6\n", "does not say which column"),
        ("corpus,model,micro F1,macro F1\nx,a,.5,.6\n", "could each be the score"),
        ("corpus,model,fold,f1\nx,a,1,.5\nx,a,,.6\n", "line 3 does not name its fold"),
        ("corpus,model,f1,seconds\nx,a,.5,long\n", "'long' as a training time"),
        ("corpus,domain,model,f1\nx,social,a,.5\nx,clinical,b,.6\n", "a second domain"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(UserError, match=rf"scores\.csv.*{message}"):
        read(text)
