"""How precisely tips and reviews are mapped to activities.

`tip_labels.csv` names 300 texts by file and line, drawn at random, half from Foursquare's tips
and half from the Flickr cities' reviews. They are model-labelled with every activity that the
text says people do at the place. The vocabulary was tuned on other texts.
"""

from functools import cache
from pathlib import Path

import polars as pl

from app.mining.activities.vocabulary import load_vocabulary
from benchmarks.common import data_path, print_table


@cache
def texts_in(file: str) -> list[str]:
    """The text on each line: a tip, or a review with its title."""
    data = data_path(file).read_bytes()
    if file.startswith("tips"):
        return [line.split("\t", 2)[-1] for line in data.decode("latin-1").split("\n")]
    return [line.partition(";")[2] for line in data.decode().split("\n")]


def main() -> None:
    vocabulary = load_vocabulary()
    labels = pl.read_csv(Path(__file__).with_name("tip_labels.csv"))
    texts = [texts_in(file)[line - 1] for file, line in labels.select("file", "line").rows()]
    found = {(i, vocabulary.names[a]) for i, a in vocabulary.in_tips(pl.Series(texts)).rows()}
    true = {
        (i, name) for i, cell in enumerate(labels["activities"]) for name in (cell or "").split()
    }

    def scores(title: str, prefix: str) -> list[object]:
        chosen = labels["file"].str.starts_with(prefix)
        said, meant = ({pair for pair in pairs if chosen[pair[0]]} for pairs in (found, true))
        right = len(said & meant)
        return [
            title,
            chosen.sum(),
            len(said),
            f"{right / len(said):.3f}",
            f"{right / len(meant):.3f}",
        ]

    print_table(
        ["Texts", "Count", "Activities found", "Precision", "Recall"],
        [scores("Tips", "tips"), scores("Reviews", "flickr"), scores("Both", "")],
    )


if __name__ == "__main__":
    main()
