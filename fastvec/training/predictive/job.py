"""The job of every model in which input rows predict words."""

import numpy as np

from fastvec.core.arrays import Ids
from fastvec.corpus import Corpus
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.driver import Plan, Tally
from fastvec.training.predictive import tuning
from fastvec.training.predictive.chunks import Chunk, Schedule
from fastvec.training.predictive.learner import Learner
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rounds import in_rounds
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Hyperparameters
from fastvec.training.predictive.workload import Workload

# From this many changed words on, listing them saves nothing over taking all.
MANY_WORDS = 1 << 14


class _Workers:
    """A learner for each thread, all bound to one workload. Each is built by its own thread."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._factory = workload.learner_factory()
        self._tags = workload.tags()
        self._learners: dict[int, Learner] = {}

    def serve(self, corpus: Corpus, parameters: Parameters) -> bool:
        """Whether they are bound to this very corpus and these very arrays."""
        return self.workload.corpus is corpus and self.workload.parameters.same_arrays(parameters)

    def learn(self, worker: int, chunk: Chunk) -> Tally:
        """Train on a chunk with this worker's learner."""
        if worker not in self._learners:
            corpus = self.workload.corpus
            self._learners[worker] = self._factory.build(corpus.ids, corpus.offsets, self._tags)
        return self._learners[worker].learn(chunk, self.workload.limits(chunk))


class PredictiveJob:
    """Plans the epochs of one run.

    Parameters
    ----------
    hyperparameters
        What the run computes.
    workers
        The number of threads that the chunks are sized for. A resumed run gives that of its first part.
    cluster
        The ranks that train together.
    sampling
        Kept by the caller from run to run.
    """

    unit = "words"

    def __init__(
        self, hyperparameters: Hyperparameters, workers: int, cluster: Cluster, sampling: SamplingCache
    ) -> None:
        self._hyperparameters = hyperparameters
        self._threads = workers
        self._cluster = cluster
        self._sampling = sampling
        self._workers: _Workers | None = None
        self._words_met: list[Ids] = []

    def changed_words(self) -> Ids | slice:
        """An index that takes in every word that this run has trained.

        That is all of them if no epoch ran here, and where other ranks have trained other words.
        """
        count = sum(map(len, self._words_met))
        if self._cluster.size == 1 and 0 < count < MANY_WORDS:
            return np.concatenate(self._words_met)
        return slice(None)

    def plan(self, epoch: int, corpus: Corpus, parameters: Parameters) -> Plan:
        """The work of one epoch, counted from 0. Each epoch may bring another corpus and other arrays."""
        workers = self._workers_for(corpus, parameters)
        schedule = Schedule(workers.workload.borders, self._hyperparameters, epoch)

        def run(worker: int, turn: int) -> Tally:
            return workers.learn(worker, schedule.chunk(turn))

        plan = Plan(size=corpus.token_count, stages=[range(len(schedule))], run=run)
        if corpus.token_count <= tuning.ONE_THREAD_TOKENS:
            plan = plan._replace(overlap=1)
        if self._cluster.size > 1:
            plan = in_rounds(plan, schedule, workers.workload, self._cluster, self._threads)
        return plan

    def _workers_for(self, corpus: Corpus, parameters: Parameters) -> _Workers:
        if self._workers is None or not self._workers.serve(corpus, parameters):
            workload = Workload(corpus, parameters, self._hyperparameters, self._threads, self._sampling)
            self._workers = _Workers(workload)
            self._words_met.append(workload.words[:MANY_WORDS].copy())
        return self._workers
