"""Can intonation be read off the text? After Reichel."""

from tonebook.chapters.definition import Chapter, Headline, Verified

CHAPTER = Chapter(
    Headline("prediction", ["classifier", "feature_pool"], "accuracy", "Accuracy"),
    Verified("prediction", ["classifier", "feature_pool"], "accuracy", 0.04),
    paper="reichel",
)
