"""Are these tones distinct, and by what? After Gope et al. (2024)."""

from tonebook.chapters.definition import Chapter, Headline, Verified

CHAPTER = Chapter(
    Headline(
        "scores",
        ["group", "classifier"],
        "macro_f1",
        "Macro F1 from height and direction",
        lambda table: table[table["feature_set"] != "direction"],
    ),
    Verified("scores", ["group", "feature_set", "classifier"], "macro_f1", 0.02),
    lambda values: [("measure", {"points": values["points"]})],
    paper="gope2024",
)
