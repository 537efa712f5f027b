"""What the models of several folds say about their fits, told once."""

from collections import Counter
from collections.abc import Iterable, Sequence

TUNING_CHOSE = "Tuning chose "


def distinct_notes(by_fold: Iterable[Sequence[str]]) -> list[str]:
    """Each note once. What tuning chose differs by fold, so it becomes one note with counts."""
    counts = Counter(note for notes in by_fold for note in notes)
    choices = [
        f"{note.removeprefix(TUNING_CHOSE).removesuffix('.')} in {count} fold{'s' * (count > 1)}"
        for note, count in counts.most_common()
        if note.startswith(TUNING_CHOSE)
    ]
    if len(choices) < 2:
        return list(counts)
    others = [note for note in counts if not note.startswith(TUNING_CHOSE)]
    return [f"{TUNING_CHOSE}{'; '.join(choices)}.", *others]
