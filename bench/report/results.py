"""What a run measured, and the rules that turn it into ratios."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np

from bench.comparison import OURS
from bench.sweep.timing import Result


@dataclass(frozen=True)
class Trial:
    """One contender at one size."""

    name: str
    is_peer: bool
    size: int
    seconds: float
    megabytes: float
    error: float
    is_right: bool


@dataclass(frozen=True)
class Outcome:
    """One comparison's trials, by size and then in its contenders' order. Every size has a trial of ours."""

    job: str
    input: str
    unit: str
    quality: str
    slack: float
    trials: list[Trial]

    @property
    def sizes(self):
        return sorted({trial.size for trial in self.trials})

    @property
    def names(self):
        return list(dict.fromkeys(trial.name for trial in self.trials))

    @property
    def headline_size(self):
        """The largest size that no peer sat out."""
        return max(self.sizes, key=lambda size: (len(self.peers(size)), size))

    def trial(self, name, size):
        return next((trial for trial in self.trials if (trial.name, trial.size) == (name, size)), None)

    def peers(self, size):
        return [trial for trial in self.trials if trial.is_peer and trial.size == size]

    def usual(self, size):
        """Return the trial of the library that users know, unless it sat this size out."""
        return self.trial(next((trial.name for trial in self.trials if trial.is_peer), None), size)

    def is_good(self, trial):
        """Tell whether an answer is as good as ours or as the usual library's. Ours must match the usual library's."""
        usual = self.usual(trial.size)
        standards = [usual] if usual else []
        if not trial.name.startswith(OURS):
            standards.append(self.trial(OURS, trial.size))
        bar = max((standard.error for standard in standards), default=trial.error)
        return trial.is_right and trial.error <= bar + self.slack

    def rival(self, size):
        """Return the trial of the fastest peer whose answer is as good, if there is one."""
        return min(filter(self.is_good, self.peers(size)), key=lambda trial: trial.seconds, default=None)

    def hasty_rival(self, size):
        """Return the trial of the fastest peer of all, if its answer is not good and is worse than ours."""
        fastest = min(self.peers(size), key=lambda trial: trial.seconds, default=None)
        is_hasty = fastest and not self.is_good(fastest) and not fastest.error <= self.trial(OURS, size).error
        return fastest if is_hasty else None

    def ratio(self, trial, name=OURS):
        """Return how many times as fast as a trial we are."""
        return trial.seconds / self.trial(name, trial.size).seconds


@dataclass
class Results:
    date: str
    cpu: str
    cpu_details: str
    cores: int
    gigabytes: float
    config: str  # what brisklearn.show_config() printed
    versions: dict[str, str | None]  # each peer's, or None if it is not installed
    quick: bool
    kernels: dict[str, Outcome] = field(default_factory=dict)
    families: list[Outcome] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    sweep: list[Result] = field(default_factory=list)
    sweep_pattern: str = ""  # what the sweep was narrowed to, if it was

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), default=np.generic.item), encoding="utf-8")

    @classmethod
    def load(cls, path):
        def outcome(fields):
            return Outcome(**fields | {"trials": [Trial(**trial) for trial in fields["trials"]]})

        results = cls(**json.loads(path.read_text(encoding="utf-8")))
        results.kernels = {title: outcome(fields) for title, fields in results.kernels.items()}
        results.families = [outcome(fields) for fields in results.families]
        results.sweep = [Result(*row) for row in results.sweep]
        return results
