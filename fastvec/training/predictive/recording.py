"""The examples that training would see, recorded from the training loop itself."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fastvec.corpus import Corpus
from fastvec.training.predictive.chunks import Schedule
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Hyperparameters
from fastvec.training.predictive.workload import Workload


class Example(NamedTuple):
    """One prediction under negative sampling. Words are given by their rows."""

    inputs: list[int]
    predicted: int
    #: Neighbouring examples share their noise words, so these may be more than `negative`.
    noise: list[int]


def recorded_examples(
    corpus: Corpus, parameters: Parameters, hyperparameters: Hyperparameters
) -> Iterator[Example]:
    """The examples of the next epoch of skip-gram or CBOW, in the order in which one worker would train them.

    Nothing is trained. A model without negative sampling gives none.
    """
    if parameters.negative_output is None or not corpus.token_count:
        return
    examples: list[Example] = []

    def report(inputs: list[int], predicted: list[int], noise: list[int]) -> None:
        examples.extend(Example(inputs, word, noise) for word in predicted)

    workload = Workload(corpus, parameters, hyperparameters, workers=1, sampling=SamplingCache())
    # Neither n-grams nor a second objective change which words meet.
    words_alone = replace(parameters, ngrams=None, tree_output=None)
    factory = replace(workload.learner_factory(), parameters=words_alone, frozen=True)
    learner = factory.build(corpus.ids, corpus.offsets, tags=None, report=report)
    schedule = Schedule(workload.excerpts, hyperparameters, epoch=0)
    for turn in range(len(schedule)):
        (chunk,) = schedule.chunks(turn)
        learner.learn(chunk, workload.limits(chunk))
        yield from examples
        examples.clear()
