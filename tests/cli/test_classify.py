import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graftwood

QUICK = ("--max-evaluations", 3000, "--seed", 0)


@pytest.fixture
def table():
    cells = np.random.default_rng(0).uniform(1, 3, (120, 2)).round(3)
    table = pd.DataFrame(cells, columns=["a", "b"])
    return table.assign(kind=np.where(table["a"] > table["b"], "wide", "=tall, thin"))


def test_text_is_classified_and_judged_on_held_out_rows(run, table):
    table.loc[3, "b"] = np.nan
    table.to_csv("t.csv", index=False)
    done = run("fit", "t.csv", "--target", "kind", "--out", "m.json", *QUICK)
    assert 'Classifying "kind", since it is text' in done.err
    for part in ("Held-out accuracy", "on 30 rows", "precision", "predicted", "For a blank"):
        assert part in done.out
    assert done.out.endswith(f"{graftwood.load('m.json')}\n")
    output = pd.read_csv(io.StringIO(run("predict", "m.json", "t.csv", "--probabilities").out))
    model = graftwood.load("m.json")
    assert list(output) == ["kind", "p(=tall, thin)", "p(wide)"]
    assert set(output["kind"]) == {"wide", "'=tall, thin"}
    np.testing.assert_allclose(output.iloc[:, 1:], model.predict_proba(table[["a", "b"]]))


def test_noise_gets_an_honest_accuracy_though_every_row_is_repeated(run):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((60, 30))).assign(y=random.choice(["p", "q"], 60))
    pd.concat([rows] * 6).add_prefix("c").to_csv("t.csv", index=False)
    out = run("fit", "t.csv", "--target", "cy", *QUICK).out
    assert float(out.partition("Held-out accuracy ")[2][:5]) < 0.8


def test_booleans_are_classes_and_numbers_are_on_request(run, table):
    is_wide = table["kind"] == "wide"
    for labels, options in ((is_wide, ()), (is_wide - 1, ("--task", "classification"))):
        table.assign(kind=labels).to_csv("t.csv", index=False)
        run("fit", "t.csv", "--target", "kind", "--out", "m.json", *options, *QUICK)
        assert set(run("predict", "m.json", "t.csv").out.split()[1:]) == set(map(str, labels))
    assert "Classifying" not in run("fit", "t.csv", "--target", "kind", *QUICK).err


def test_a_tiny_table_gets_a_training_accuracy(run, table):
    table[:10].to_csv("t.csv", index=False)
    assert "Training accuracy" in run("fit", "t.csv", "--target", "kind", *QUICK).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--target", "a", "--ignore", "kind", "--task", "classification"), "looks continuous"),
        (("--target", "kind", "--task", "regression"), "has text in row 2"),
        (("--target", "kind", "--task", "clasification"), 'did you mean "classification"'),
        (("--target", "kind", "--loss", "mae"), "--loss is for regression"),
    ],
)
def test_refusals(run, table, options, message):
    table.to_csv("t.csv", index=False)
    assert message in run("fit", "t.csv", *options).error


def test_a_slip_in_a_column_of_numbers_is_no_reason_to_classify(run):
    Path("t.csv").write_text("a,y\n1,2\n2,oops\n3,6\n")
    assert 'has text in row 3 ("oops")' in run("fit", "t.csv", "--target", "y").error


def test_a_regression_has_no_probabilities(run, save):
    assert "no --probabilities" in run("predict", *save("a", "a\n1\n"), "--probabilities").error


def test_a_column_that_numbers_the_rows_is_left_out(run, table):
    table.sort_values("kind").assign(Id=range(120)).to_csv("t.csv", index=False)
    done = run("fit", "t.csv", "--target", "kind", *QUICK)
    assert 'Left out "Id"' in done.err
    assert "Id" not in done.out


def test_a_mark_for_no_value_is_a_class_only_on_request(run, table):
    table.replace({"kind": {"wide": "NA"}}).to_csv("t.csv", index=False)
    assert "may mean that the class is unknown" in run("fit", "t.csv", "--target", "kind").error
    assert (
        "score(NA)"
        in run("fit", "t.csv", "--target", "kind", "--task", "classification", *QUICK).out
    )


def test_booleans_in_any_case_are_two_classes(run, table):
    table.assign(kind=["true", "TRUE", "False"] * 40).to_csv("t.csv", index=False)
    assert "true (80), False (40)" in run("fit", "t.csv", "--target", "kind", *QUICK).err


def test_rows_of_no_weight_are_not_held_out(run, table):
    table.assign(w=1 * (table.index < 12)).to_csv("t.csv", index=False)
    assert "on 12 rows" in run("fit", "t.csv", "--target", "kind", "--weights", "w", *QUICK).out
