"""What can be chosen when an extractor is trained."""

from dataclasses import dataclass

from mbsp.errors import SettingsError

CHOICES = {
    "method": ("mbl", "svm", "u-mlp", "u-hmm", "w-hmm"),
    "features": ("rich", "paper", "u"),
    "measure": ("u", "chi-square"),
    "contexts": ("phrases", "documents"),
    "estimate": ("add-tenth", "add-one", "as-printed"),
}
WIDEST_WINDOW = 10


@dataclass(frozen=True)
class Options:
    """The options of `mbsp extract train`. None leaves the choice to the task, or to cross-validation."""

    method: str | None = None
    grammar: str | None = None
    features: str | None = None
    measure: str = "u"
    contexts: str = "phrases"
    estimate: str = "add-tenth"
    window: int = 2
    transition_weight: float | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (*choices, getattr(Options, name)):
                raise SettingsError(f"unknown {name} {value!r}. Choose from {', '.join(choices)}.")
        if not 0 <= self.window <= WIDEST_WINDOW:
            raise SettingsError(f"the window must be 0 to {WIDEST_WINDOW} tokens, not {self.window}.")
        if not 0 <= (self.transition_weight or 0) <= 100:
            raise SettingsError(f"the transition weight must be 0 to 100, not {self.transition_weight}.")
